#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "offload/errors.hpp"

namespace offload {

/// 13000 is "13.0".
std::string version_text(int version);

DeviceError no_code_error(std::string_view cause);

/// Explains why CUDA or a device could not start. Versions are CUDA's: 13000 is 13.0, and a
/// driver version of 0 means that there is none.
DeviceError start_error(cudaError_t error, int driver_version, int runtime_version);

/// Explains a failure on a device that was working. `context_survived` tells an error of one
/// operation from a sticky one.
DeviceError operation_error(cudaError_t error, std::string_view operation, bool context_survived);

}  // namespace offload
