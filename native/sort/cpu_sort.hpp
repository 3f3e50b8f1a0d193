// The fall-back for C++ callers, with the same results as the GPU.
#pragma once

#include <cstddef>
#include <span>

#include "key_order.hpp"
#include "offload/key_type.hpp"
#include "offload/request.hpp"
#include "plan/sort_job.hpp"

namespace offload {

void cpu_sort(std::span<std::byte> keys, std::size_t width, KeyCode code);
void cpu_argsort(std::span<const std::byte> keys, std::size_t width, KeyCode code,
                 std::span<Index> permutation);
/// to[i] = from[indices[i]]
void cpu_gather(const std::byte* from, std::size_t width, std::span<const Index> indices,
                std::byte* to);

/// Does any job. `request` has been checked, and `job` describes it.
void run_on_cpu(const SortJob& job, const detail::Request& request);

/// The shape as far as it matters to `cpu_sort`, which gains from repeats but not from order.
/// Needs at least tuning::kSmallestCandidate keys.
Shape sample_shape(KeyType type, std::span<const std::byte> keys);

}  // namespace offload
