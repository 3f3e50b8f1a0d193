#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "offload/key_type.hpp"

namespace offload {

/// Descending is the exact reverse of ascending, so NaNs come first. In either order a stable sort
/// leaves equal keys as they stood.
enum class Order : std::uint8_t { kAscending, kDescending };

/// A position among the keys: an entry of a permutation, an offset or a rank.
using Index = std::uint32_t;

namespace detail {

/// dev.offload.internal.bridge.Operation has the same values in the same order.
enum class Operation : std::uint8_t {
  kSort,
  kArgsort,
  kSortPairs,
  kSortSegments,
  kSortRows,  ///< Segments that lie apart in a Java heap, and so cost more to reach.
  kTopK,
  kSelect,
};

/// A call to a Sorter, with its types erased.
struct Request {
  Operation operation;
  KeyType type;
  std::span<const std::byte> keys;
  /// The keys themselves, where they are sorted in place.
  std::span<std::byte> result;
  Order order = Order::kAscending;
  std::endian byte_order = std::endian::native;
  std::span<std::byte> values{};
  std::size_t value_width = 0;
  /// Offsets or ranks.
  std::span<const Index> positions{};
};

}  // namespace detail
}  // namespace offload
