#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "key_order.hpp"

namespace offload {

/// Keys in host memory, sorted in runs of equal length but for a shorter last one.
struct SortedRuns {
  std::span<const std::byte> keys;
  std::size_t width;
  std::size_t run_keys;
  KeyCode code;

  /// For each run, the index of its first key that is not among the first `rank` of a stable merge.
  [[nodiscard]] std::vector<std::size_t> cut(std::size_t rank) const;
  /// The bytes of the key that a merge would put at `rank`.
  [[nodiscard]] std::span<const std::byte> key_at(std::size_t rank) const;
};

}  // namespace offload
