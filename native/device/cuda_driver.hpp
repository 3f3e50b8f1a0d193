#pragma once

#include <cuda.h>

#include <optional>
#include <vector>

#include "device/host_os.hpp"
#include "offload/devices.hpp"

namespace offload {

/// What libcuda.so.1 says of itself and its cards. Unlike the CUDA runtime, this works with a
/// driver of any age. It creates no context. While the process exits, it throws DeviceError.
class CudaDriver {
 public:
  /// Absent where there is no driver.
  static std::optional<CudaDriver> open();

  /// The newest CUDA that it supports: 13000 is 13.0.
  [[nodiscard]] int cuda_version() const { return cuda_version_; }
  /// Empty if the driver does not start.
  [[nodiscard]] std::vector<DeviceInfo> devices() const;
  /// Absent if the driver is too old to know the attribute, or has dropped it.
  [[nodiscard]] std::optional<int> attribute(int index, CUdevice_attribute attribute) const;
  /// Whether one card can reach the memory of another.
  [[nodiscard]] bool can_access_peer(int index, int peer_index) const;

 private:
  explicit CudaDriver(os::SharedLibrary library) : library_(library) {}

  /// Returns whether the driver has the function, and it succeeded.
  template <class Function, class... Arguments>
  bool call(const char* name, Arguments... arguments) const;
  [[nodiscard]] CUdevice handle(int index) const;

  os::SharedLibrary library_;
  int cuda_version_ = 0;
};

}  // namespace offload
