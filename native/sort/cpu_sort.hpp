#pragma once

#include <cstddef>
#include <span>

#include "offload/key_type.hpp"
#include "plan/sort_job.hpp"

namespace offload {

/// The fall-back for C++ callers, in the same order as the GPU's sort.
void cpu_sort(KeyType type, std::span<std::byte> keys);

/// The shape as far as it matters to `cpu_sort`, which gains from repeats but not from order.
/// Needs at least kSmallestCandidate keys.
Shape sample_shape(KeyType type, std::span<const std::byte> keys);

}  // namespace offload
