// What follows from a traced kernel without asking a device.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "profile/records.hpp"

namespace offload::profile {

/// A C++ symbol's function, without namespaces, templates or parameters. Any other is unchanged.
std::string short_name(const std::string& symbol);

/// Sets the occupancy and its limit from the block, the registers and the shared memory.
void work_out_occupancy(KernelRecord& kernel, const cudaDeviceProp& device);

}  // namespace offload::profile
