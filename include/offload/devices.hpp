#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace offload {

struct DeviceInfo {
  /// The CUDA ordinal: a position among the devices that CUDA_VISIBLE_DEVICES leaves visible.
  int index = 0;
  std::string name;
  int compute_major = 0;
  int compute_minor = 0;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  /// As nvidia-smi -L shows it: "GPU-" and 36 characters.
  std::string uuid{};
  /// The most threads that one multiprocessor holds at a time.
  int threads_per_multiprocessor = 0;
  /// The driver ends any kernel that runs for some seconds, as it does on a display's card.
  bool has_watchdog = false;
};

/// The visible CUDA devices; empty where there is no working driver. Creates no CUDA context.
std::vector<DeviceInfo> devices();

}  // namespace offload
