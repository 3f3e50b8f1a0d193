// A Device in host memory, with each queue on a thread. It runs the real transfer, planning and
// recovery code where there is no GPU, and aborts on any use that a GPU would not allow.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "device/device.hpp"
#include "device/units.hpp"

namespace offload::test {

struct HostConfig {
  int devices = 1;
  /// Of each device.
  std::size_t memory_bytes = std::size_t{1} << 40U;
  bool refuses_pinning = false;
  bool has_watchdog = false;
  /// For a slow card: how many times as long a compiled kernel takes, and a byte's time on the
  /// link.
  double kernel_slowness = 1;
  Nanos link_time{};
  /// Runs as a device is opened, and may block or throw.
  std::function<void(const DeviceInfo&)> on_open{};
  /// Runs on the queue's thread before each kernel, with the device's index, and may block.
  std::function<void(int)> on_kernel{};
};

std::unique_ptr<Platform> host_platform(HostConfig config = {});

}  // namespace offload::test
