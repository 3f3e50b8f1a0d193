#include "profile/kernel_facts.hpp"

#include <cuda_occupancy.h>
#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace offload::profile {

std::string short_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (demangled == nullptr) return symbol;
  std::string name = demangled.get();
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  if (const std::size_t at = name.find(kAnonymous); at < name.find('<')) {
    name.erase(at, kAnonymous.size());
  }
  name = name.substr(0, name.find_first_of("<("));
  return name.substr(name.find_last_of(": ") + 1);
}

void work_out_occupancy(KernelRecord& kernel, const cudaDeviceProp& device) {
  const cudaOccDeviceProp limits(device);
  const auto threads = static_cast<int>(kernel.block[0] * kernel.block[1] * kernel.block[2]);
  const auto shared_bytes = static_cast<std::size_t>(kernel.shared_bytes);
  cudaOccFuncAttributes needs;
  needs.maxThreadsPerBlock = threads;
  needs.numRegs = kernel.registers;
  // It ran, so it was allowed as much as it took.
  needs.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  needs.maxDynamicSharedSizeBytes = shared_bytes;
  const cudaOccDeviceState defaults;
  cudaOccResult fit{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&fit, &limits, &needs, &defaults, threads,
                                              shared_bytes) != CUDA_OCC_SUCCESS) {
    return;
  }
  const int warps = fit.activeBlocksPerMultiprocessor * ((threads - 1) / device.warpSize + 1);
  kernel.occupancy =
      static_cast<double>(warps * device.warpSize) / device.maxThreadsPerMultiProcessor;
  if (kernel.occupancy == 1) return;
  const auto limited_by = [&](unsigned factors) { return (fit.limitingFactors & factors) != 0; };
  kernel.occupancy_limit = limited_by(OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS) ? "block size"
                           : limited_by(OCC_LIMIT_REGISTERS)              ? "registers"
                                                                          : "shared memory";
}

}  // namespace offload::profile
