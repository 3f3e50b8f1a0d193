// A Device in host memory, with each queue on a thread. It runs the real transfer, planning and
// recovery code where there is no GPU, and aborts on any use that a GPU would not allow.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>

#include "device/device.hpp"

namespace offload::test {

struct HostConfig {
  int devices = 1;
  std::size_t memory_bytes = std::numeric_limits<std::size_t>::max();
  bool refuses_pinning = false;
  /// Runs as a device is opened, and may block or throw.
  std::function<void(const DeviceInfo&)> on_open{};
};

std::unique_ptr<Platform> host_platform(HostConfig config = {});

}  // namespace offload::test
