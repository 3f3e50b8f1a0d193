#pragma once

#include <cstddef>

#include "offload/decision.hpp"
#include "offload/key_type.hpp"
#include "runtime/gpu_context.hpp"
#include "transfer/host_array.hpp"

namespace offload {

Footprint sort_footprint(Device& device, KeyType type, std::size_t count);

/// Sorts 1 to kMaxDeviceKeys keys on the device. If it throws, the array is as it was.
Phases gpu_sort(GpuContext& context, KeyType type, HostArray& array);

}  // namespace offload
