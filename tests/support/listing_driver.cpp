// A libcuda.so.1 of CUDA 10.1 that lists five cards and can run nothing. An attribute that is not
// given here has the value 1000 plus its number, so that tests can tell which one was read.
#include <cuda.h>

#include <array>
#include <cstdio>

namespace {

struct Card {
  const char* name;
  int major, minor, multiprocessors, memory_khz, bus_bits, mib;
};

constexpr std::array kCards{Card{"GeForce GT 640M", 3, 0, 2, 900'000, 128, 2048},
                            Card{"GeForce GTX 960", 5, 2, 8, 3'505'000, 128, 4096},
                            Card{"GeForce GTX 1070", 6, 1, 15, 4'004'000, 256, 8192},
                            Card{"NVIDIA H100", 9, 0, 132, 2'619'000, 5120, 81920},
                            Card{"Unknown \"\x1b[2J\xff", 42, 0, 7, 0, 0, 1}};

/// So that a handle cannot pass for an index.
constexpr CUdevice kFirstHandle = 100;

const Card& card_of(CUdevice device) {
  return kCards.at(static_cast<std::size_t>(device - kFirstHandle));
}

template <class T>
CUresult give(T* out, T value) {
  *out = value;
  return CUDA_SUCCESS;
}

}  // namespace

#undef cuDeviceGetUuid
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#define OFFLOAD_DRIVER extern "C" [[gnu::visibility("default")]] CUresult

OFFLOAD_DRIVER cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
OFFLOAD_DRIVER cuDriverGetVersion(int* version) { return give(version, 10010); }
OFFLOAD_DRIVER cuDeviceGetCount(int* count) { return give(count, int{kCards.size()}); }
OFFLOAD_DRIVER cuDeviceGet(CUdevice* device, int index) {
  return give(device, kFirstHandle + index);
}

OFFLOAD_DRIVER cuDeviceGetName(char* name, int length, CUdevice device) {
  std::snprintf(name, static_cast<std::size_t>(length), "%s", card_of(device).name);
  return CUDA_SUCCESS;
}

OFFLOAD_DRIVER cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return give(bytes, static_cast<std::size_t>(card_of(device).mib) << 20U);
}

/// The H100 is the first card of the mock NVML.
OFFLOAD_DRIVER cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  *uuid = {};
  uuid->bytes[3] = static_cast<char>(kFirstHandle + 3 - device);
  return CUDA_SUCCESS;
}

/// Only the second card can reach the third.
OFFLOAD_DRIVER cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return give(can, device == kFirstHandle + 1 && peer == kFirstHandle + 2 ? 1 : 0);
}

OFFLOAD_DRIVER cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const Card& card = card_of(device);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return give(value, card.major);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return give(value, card.minor);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return give(value, card.multiprocessors);
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      return give(value, card.memory_khz);
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return give(value, card.bus_bits);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return give(value, device - kFirstHandle);
    case CU_DEVICE_ATTRIBUTE_ECC_ENABLED:
      return give(value, 0);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH:
      return CUDA_ERROR_INVALID_VALUE;
    default:
      return give(value, 1000 + static_cast<int>(attribute));
  }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
