// A job whose arrays are on the device already, and stay there.
#pragma once

#include "runtime/gpu_context.hpp"
#include "sort/sort_data.hpp"

namespace offload {

/// `data.resident_keys` has the keys, which must start their array unless the job is a plain sort.
/// `other` is the values or the permutation. A selection fills `data.result` and `data.values`.
///
/// If this throws and the device lives, the keys and values are as they were.
void sort_resident(GpuContext& context, const SortJob& job, const SortData& data,
                   DevicePointer other);

}  // namespace offload
