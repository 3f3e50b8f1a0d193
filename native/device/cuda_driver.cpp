#include "device/cuda_driver.hpp"

#include <array>
#include <stdexcept>

#include "device/cuda_uuid.hpp"
#include "device/exit_gate.hpp"

namespace offload {

template <class Function, class... Arguments>
bool CudaDriver::call(const char* name, Arguments... arguments) const {
  const ExitGate gate;
  auto* function = library_.function<Function>(name);
  return function != nullptr && function(arguments...) == CUDA_SUCCESS;
}

std::optional<CudaDriver> CudaDriver::open() {
  try {
    CudaDriver driver(os::SharedLibrary("libcuda.so.1"));
    // The toolkit's stub fails here.
    if (driver.call<decltype(cuDriverGetVersion)>("cuDriverGetVersion", &driver.cuda_version_)) {
      return driver;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): start_error explains it.
  }
  return std::nullopt;
}

std::vector<DeviceInfo> CudaDriver::devices() const {
  int count = 0;
  if (!call<decltype(cuInit)>("cuInit", 0U) ||
      !call<decltype(cuDeviceGetCount)>("cuDeviceGetCount", &count)) {
    return {};
  }
  std::vector<DeviceInfo> found;
  for (int index = 0; index < count; ++index) {
    const auto number = [&](CUdevice_attribute name) { return attribute(index, name).value_or(0); };
    constexpr int kLongestName = 255;
    std::array<char, kLongestName + 1> name{};
    call<decltype(cuDeviceGetName)>("cuDeviceGetName", name.data(), kLongestName, handle(index));
    DeviceInfo device{
        .index = index,
        .name = name.data(),
        .compute_major = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        .compute_minor = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .multiprocessors = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .threads_per_multiprocessor = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)};
    call<decltype(cuDeviceTotalMem)>("cuDeviceTotalMem_v2", &device.memory_bytes, handle(index));
    // The first, which knows MIG, came with CUDA 11.4.
    if (CUuuid uuid{};
        call<decltype(cuDeviceGetUuid)>("cuDeviceGetUuid_v2", &uuid, handle(index)) ||
        call<decltype(cuDeviceGetUuid)>("cuDeviceGetUuid", &uuid, handle(index))) {
      device.uuid = uuid_text(uuid);
    }
    found.push_back(std::move(device));
  }
  return found;
}

std::optional<int> CudaDriver::attribute(int index, CUdevice_attribute attribute) const {
  int value = 0;
  const bool known = call<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute", &value, attribute,
                                                          handle(index));
  return known ? std::optional(value) : std::nullopt;
}

bool CudaDriver::can_access_peer(int index, int peer_index) const {
  int can = 0;
  return call<decltype(cuDeviceCanAccessPeer)>("cuDeviceCanAccessPeer", &can, handle(index),
                                               handle(peer_index)) &&
         can != 0;
}

CUdevice CudaDriver::handle(int index) const {
  CUdevice device = CU_DEVICE_INVALID;
  call<decltype(cuDeviceGet)>("cuDeviceGet", &device, index);
  return device;
}

}  // namespace offload
