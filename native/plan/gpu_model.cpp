#include "plan/gpu_model.hpp"

#include <iterator>

namespace offload {
namespace {

// Until there are measurements, assume a slow link, few cores, and kernels still to be loaded.
constexpr std::chrono::milliseconds kUnmeasuredLatency{5};
constexpr Nanos kUnmeasuredPerByte{0.5};

}  // namespace

Nanos best_case_gpu_time(const SortJob& job) {
  // CUB sorts a few thousand keys in one launch, and needs about ten for more.
  const std::chrono::microseconds latency(job.bytes() <= 20 * kKiB ? 25 : 50);
  return latency + Nanos(0.04) * static_cast<double>(job.bytes());
}

void GpuModel::add_point(std::size_t width, std::size_t count, Nanos time) {
  curves_[width][count] = time;
}

Nanos GpuModel::time(const SortJob& job) const {
  const auto found = curves_.find(job.type.width);
  if (found == curves_.end()) {
    return kUnmeasuredLatency + kUnmeasuredPerByte * static_cast<double>(job.bytes());
  }
  const auto& curve = found->second;
  const auto above = curve.lower_bound(job.count);
  if (above == curve.begin()) return above->second;

  const auto& [low_count, low_time] = *std::prev(above);
  const auto count = static_cast<double>(job.count);
  const auto low = static_cast<double>(low_count);
  if (above == curve.end()) return low_time * (count / low);
  const double fraction = (count - low) / (static_cast<double>(above->first) - low);
  return low_time + (above->second - low_time) * fraction;
}

}  // namespace offload
