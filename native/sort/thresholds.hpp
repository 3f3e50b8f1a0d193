#pragma once

#include <cstddef>
#include <optional>

#include "device/device.hpp"
#include "offload/options.hpp"
#include "plan/cpu_model.hpp"
#include "plan/gpu_model.hpp"

namespace offload {

/// Arrays.sort on this processor. JDK 22 and later are `vectorised`.
CpuSort jdk_sort(bool vectorised);

/// One card's calibration, taken as a SortEngine takes it at its warm-up.
class Thresholds {
 public:
  /// Starts the card, and times sorts on it. Throws DeviceError.
  Thresholds(Platform& platform, const DeviceInfo& card, const Options& options = {});

  /// The count from which the card beats `rival` on random keys. Absent if it never does.
  [[nodiscard]] std::optional<std::size_t> against(CpuSort rival, KeyType type) const;

 private:
  GpuModel model_;
};

}  // namespace offload
