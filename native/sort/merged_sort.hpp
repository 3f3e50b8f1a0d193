// A job that does not fit on the device. The first pass sorts one piece after another into runs in
// pinned memory. The second sends up, for each piece of the result, the slices of all runs that
// belong in it, and sorts those. Two pieces are on the device at a time, so that one travels up
// while the other is sorted and travels down.
#pragma once

#include <cstddef>

#include "offload/decision.hpp"
#include "runtime/gpu_context.hpp"
#include "sort/sort_data.hpp"

namespace offload {

Footprint merged_footprint(Device& device, const SortJob& job, std::size_t piece_keys);

/// For any job but a segmented one. If it throws, the keys and values may have moved, but together,
/// and with equal keys still in their first order.
Phases sort_merged(GpuContext& context, const SortJob& job, const SortData& data,
                   std::size_t piece_keys);

}  // namespace offload
