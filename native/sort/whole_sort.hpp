// A job that fits on the device: up, through its kernels, and down.
#pragma once

#include "offload/decision.hpp"
#include "runtime/gpu_context.hpp"
#include "sort/sort_data.hpp"

namespace offload {

Footprint whole_footprint(Device& device, const SortJob& job);

/// `footprint` covers the job's. If this throws, the keys and values are as they were.
Phases sort_whole(GpuContext& context, const Footprint& footprint, const SortJob& job,
                  const SortData& data);

}  // namespace offload
