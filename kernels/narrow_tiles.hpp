// The narrow form in which large arrays of 32-bit and 64-bit keys cross the link, either way.
//
// An array is cut into tiles, and a tile into groups. A narrow tile holds a base for each group,
// and then each key's offset from its base, in planes of 16 bits, the lowest first. It has as few
// planes as its largest offset needs, and starts where the tile did. A tile that would need them
// all stays as it was, as do the keys after the last whole tile. A table gives each tile's planes
// in a byte.
//
// All of it works on bits and wraps round, so it serves every type and order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "key_order.hpp"

namespace offload::tiles {

inline constexpr std::size_t kTileBytes = std::size_t{32} << 10U;
inline constexpr unsigned kGroupKeys = 64;
/// Offsets are measured from this key of the group, which needs no search. If the keys are in
/// order, none would be better.
inline constexpr unsigned kAnchor = kGroupKeys / 2;

using Plane = std::uint16_t;
inline constexpr unsigned kPlaneBits = 16;
inline constexpr std::size_t kBasesBytes = kTileBytes / kGroupKeys;

OFFLOAD_HOST_DEVICE constexpr unsigned all_planes(std::size_t width) {
  return static_cast<unsigned>(width / sizeof(Plane));
}

constexpr std::size_t used_bytes(std::size_t width, unsigned planes) {
  if (planes == all_planes(width)) return kTileBytes;
  return kBasesBytes + planes * (kTileBytes / all_planes(width));
}

/// Calls `visit` with a zero of the unsigned type of that width, which is 4 or 8.
template <class Visitor>
auto with_bits_type(std::size_t width, const Visitor& visit) {
  return width == sizeof(std::uint32_t) ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

template <class Bits>
struct Tile {
  static constexpr unsigned kKeys = kTileBytes / sizeof(Bits);
  static constexpr unsigned kGroups = kKeys / kGroupKeys;
  static constexpr unsigned kAllPlanes = all_planes(sizeof(Bits));

  /// Has as many bits as the signed difference needs.
  OFFLOAD_HOST_DEVICE static Bits distance(Bits key, Bits anchor) {
    const Bits difference = key - anchor;
    const auto sign = static_cast<std::make_signed_t<Bits>>(difference) >> (8 * sizeof(Bits) - 1);
    return difference << 1U ^ static_cast<Bits>(sign);
  }

  /// Takes a distance, or several joined by "or".
  OFFLOAD_HOST_DEVICE static unsigned planes_for(Bits distances) {
    unsigned planes = 0;
    for (; distances != 0; distances >>= kPlaneBits) ++planes;
    return planes;
  }

  /// Puts the anchor in the middle of what the planes can reach.
  OFFLOAD_HOST_DEVICE static Bits base(Bits anchor, unsigned planes) {
    return anchor - (Bits{1} << (planes * kPlaneBits) >> 1U);
  }
};

}  // namespace offload::tiles
