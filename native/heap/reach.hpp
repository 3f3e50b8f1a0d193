// The part of an array that one call can touch, from its affine accesses and the call's inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "compiler/input_sum.hpp"
#include "heap/heap_image.hpp"

namespace offload {

/// The element with number `i` touches no index outside `stride * i + least` to
/// `stride * i + most`. The stride is positive.
struct Reach {
  std::int64_t stride = 0;
  std::int64_t least = 0;
  std::int64_t most = 0;
};

/// The image's inputs must be filled in.
std::int32_t value_of(const compiler::InputSum& sum, const HeapImage& image);

/// Of accesses with one stride, for the `count` elements from `first`. Absent if there are none, or
/// if a counter or an index might wrap round.
std::optional<Reach> reach_of(std::span<const compiler::AffineAccess> accesses,
                              const HeapImage& image, std::int64_t first, std::size_t count);

}  // namespace offload
