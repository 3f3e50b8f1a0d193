#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/key_type.hpp"

namespace offload {

/// What a sample says about the keys. A radix sort hardly cares, but a CPU sort's time varies
/// several hundredfold with it. dev.offload.Shape has the same values in the same order.
enum class Shape : std::uint8_t {
  kRandom,
  kRepeats,    ///< Up to some dozens of values, or a skewed distribution.
  kFewValues,  ///< Two or three values make up most of the keys.
  kLongRuns,   ///< Nearly sorted, or a few sorted stretches.
  kDescending,
  kAscending,
  kConstant,
};

struct SortJob {
  KeyType type;
  std::size_t count;
  Shape shape = Shape::kRandom;

  [[nodiscard]] std::size_t bytes() const { return count * type.width; }
};

/// With fewer keys a CPU sort ends before a GPU could answer.
inline constexpr std::size_t kSmallestCandidate = 1000;

}  // namespace offload
