#pragma once

#include <optional>
#include <vector>

#include "device/cuda_driver.hpp"
#include "device/device.hpp"

namespace offload {

/// A platform's cards, also those that it cannot use. Taking one creates no context.
struct Survey {
  explicit Survey(Platform& platform);

  /// What keeps the card out of use, as far as can be told without starting it.
  [[nodiscard]] std::optional<DeviceError> problem_of(const DeviceInfo& card) const;

  std::vector<DeviceInfo> cards;
  /// Why the platform has no device. The driver may list cards all the same.
  std::optional<DeviceError> problem;
  /// Absent also where the cards are not CUDA's.
  std::optional<CudaDriver> driver;
};

/// The platform, with no device but this one. It must outlive the result.
std::unique_ptr<Platform> narrowed_to(Platform& platform, DeviceInfo card);

}  // namespace offload
