#include "sort/thresholds.hpp"

#include "device/survey.hpp"
#include "plan/sort_model.hpp"
#include "plan/tuning.hpp"
#include "runtime/runtime.hpp"
#include "sort/calibration.hpp"
#include "sort/whole_sort.hpp"
#include "transfer/host_cpu.hpp"

namespace offload {

CpuSort jdk_sort(bool vectorised) {
  if (!vectorised || widest_vectors() == VectorWidth::kSse2) return CpuSort::kJdkScalar;
  return widest_vectors() == VectorWidth::kAvx512 ? CpuSort::kJdkAvx512 : CpuSort::kJdkAvx2;
}

Thresholds::Thresholds(Platform& platform, const DeviceInfo& card, const Options& options) {
  Options of_this_card = options;
  of_this_card.devices.reset();
  Runtime runtime(of_this_card, narrowed_to(platform, card));
  GpuContext& context = runtime.open();
  {
    // Calibration leaves out the sizes that do not fit, and with none the model would be a guess.
    const SortJob small{KeyType::of<std::int64_t>(), 2 * tuning::kSmallestCandidate};
    const GpuContext::Workspace fits(context, whole_footprint(context.device(), small));
  }
  Traffic none;
  model_ = calibrate(context, none);
}

std::optional<std::size_t> Thresholds::against(CpuSort rival, KeyType type) const {
  SortModel model(rival);
  model.set_gpu_model(model_);
  return model.threshold(type);
}

}  // namespace offload
