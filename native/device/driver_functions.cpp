#include "device/driver_functions.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

namespace offload {

DeviceError lack_of_function(const std::string& name) {
  return {Reason::kDeviceFault, fmt::format("the NVIDIA driver lacks {}; update the driver", name)};
}

void* DriverFunctions::find(const char* name, unsigned version) {
  void* address = lookup_(name, version);
  if (address == nullptr) missing_.emplace_back(name);
  return address;
}

const DriverFunctions& driver_functions() {
  // Never destroyed: other threads may still call them as the process exits.
  static const auto* const installed = new DriverFunctions([](const char* name, unsigned version) {
    void* address = nullptr;
    if (cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault) !=
        cudaSuccess) {
      cudaGetLastError();  // Or the next launch would report it.
    }
    return address;
  });
  return *installed;
}

}  // namespace offload
