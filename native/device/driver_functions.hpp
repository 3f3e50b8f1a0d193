// The driver's functions that the CUDA runtime has no call for. The driver is not linked.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "offload/errors.hpp"

namespace offload {

DeviceError lack_of_function(const std::string& name);

template <class Pointer>
struct DriverFunction {
  const char* name;
  /// Null if the driver lacks it.
  void* address;

  /// Throws DeviceError if the driver lacks it.
  template <class... Arguments>
  CUresult operator()(Arguments... arguments) const {
    if (address == nullptr) throw lack_of_function(name);
    return reinterpret_cast<Pointer>(address)(arguments...);
  }
};

/// Each is asked for at the version that gave it this signature. A driver answers null to any
/// version above its own, so the toolkit's would lose them all on a driver of an older minor one.
struct DriverFunctions {
  using Lookup = std::function<void*(const char* name, unsigned version)>;

  explicit DriverFunctions(Lookup lookup) : lookup_(std::move(lookup)) {}

  /// The names of those that the driver lacks.
  [[nodiscard]] const std::vector<std::string>& missing() const { return missing_; }

 private:
  void* find(const char* name, unsigned version);

  Lookup lookup_;
  std::vector<std::string> missing_;

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define OFFLOAD_DRIVER_FUNCTION(name, version) \
  DriverFunction<PFN_##name##_v##version> name { #name, find(#name, version) }

  OFFLOAD_DRIVER_FUNCTION(cuCtxGetCurrent, 4000);
  OFFLOAD_DRIVER_FUNCTION(cuFuncGetAttribute, 2020);
  OFFLOAD_DRIVER_FUNCTION(cuFuncGetParamInfo, 12040);
  OFFLOAD_DRIVER_FUNCTION(cuFuncLoad, 12040);
  OFFLOAD_DRIVER_FUNCTION(cuFuncSetAttribute, 9000);
  OFFLOAD_DRIVER_FUNCTION(cuKernelGetFunction, 12000);
  OFFLOAD_DRIVER_FUNCTION(cuLaunchKernel, 4000);
  OFFLOAD_DRIVER_FUNCTION(cuModuleGetFunction, 2000);
  OFFLOAD_DRIVER_FUNCTION(cuModuleLoadData, 2000);
  OFFLOAD_DRIVER_FUNCTION(cuModuleUnload, 2000);
#undef OFFLOAD_DRIVER_FUNCTION
  // NOLINTEND(bugprone-macro-parentheses)
};

/// The installed driver's. Call it inside an ExitGate, once CUDA has started.
const DriverFunctions& driver_functions();

}  // namespace offload
