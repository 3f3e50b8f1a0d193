#pragma once

#include <memory>

#include "device/device.hpp"

namespace offload {

/// Makes a device current for this thread, and puts back what a C++ caller had selected.
class ScopedDevice : Immovable {
 public:
  explicit ScopedDevice(int ordinal);
  ~ScopedDevice();

 private:
  int previous_ = 0;
  bool restore_ = false;
};

/// Its context must exist already.
std::unique_ptr<Device> make_cuda_device(const DeviceInfo& info);

}  // namespace offload
