// The host's side of kernels/narrow_tiles.hpp, in loops that the compiler turns into vector code.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>

#include "narrow_tiles.hpp"
#include "transfer/host_cpu.hpp"

namespace offload::tiles {

/// The bits that are set in some key, and those that are clear in some key.
template <class Bits>
struct Survey {
  Bits ones = 0;
  Bits zeros = 0;

  /// Takes whole groups, and returns the planes that they need.
  unsigned add(std::span<const Bits> keys) {
    // A result for each lane of a vector, so that the lanes are joined only once.
    constexpr std::size_t kLanes = kLineBytes / sizeof(Bits);
    std::array<Bits, kLanes> distances{};
    std::array<Bits, kLanes> set{};
    std::array<Bits, kLanes> clear{};
    for (std::size_t first = 0; first < keys.size(); first += kLanes) {
      const Bits anchor = keys[first - first % kGroupKeys + kAnchor];
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        distances[lane] |= Tile<Bits>::distance(keys[first + lane], anchor);
        set[lane] |= keys[first + lane];
        clear[lane] |= ~keys[first + lane];
      }
    }
    ones = joined(set, ones);
    zeros = joined(clear, zeros);
    return Tile<Bits>::planes_for(joined(distances, 0));
  }

  void add(Bits key) {
    ones |= key;
    zeros |= ~key;
  }

 private:
  static Bits joined(std::span<const Bits> lanes, Bits start) {
    return std::accumulate(lanes.begin(), lanes.end(), start, std::bit_or());
  }
};

template <class Bits, unsigned kPlanes>
void narrow_tile(const Bits* __restrict keys, std::byte* __restrict tile) {
  auto* const bases = reinterpret_cast<Bits*>(tile);
  auto* const parts = reinterpret_cast<Plane*>(tile + kBasesBytes);
  for (std::size_t first = 0; first < Tile<Bits>::kKeys; first += kGroupKeys) {
    const Bits base = Tile<Bits>::base(keys[first + kAnchor], kPlanes);
    bases[first / kGroupKeys] = base;
    for (std::size_t key = first; key < first + kGroupKeys; ++key) {
      for (unsigned plane = 0; plane != kPlanes; ++plane) {
        parts[plane * Tile<Bits>::kKeys + key] =
            static_cast<Plane>((keys[key] - base) >> plane * kPlaneBits);
      }
    }
  }
}

template <class Bits, unsigned kPlanes>
void widen_tile(const std::byte* __restrict tile, Bits* __restrict keys) {
  const auto* const bases = reinterpret_cast<const Bits*>(tile);
  const auto* const parts = reinterpret_cast<const Plane*>(tile + kBasesBytes);
  for (std::size_t first = 0; first < Tile<Bits>::kKeys; first += kGroupKeys) {
    const Bits base = bases[first / kGroupKeys];
    for (std::size_t key = first; key < first + kGroupKeys; ++key) {
      Bits offset = 0;
      for (unsigned plane = 0; plane != kPlanes; ++plane) {
        offset |= Bits{parts[plane * Tile<Bits>::kKeys + key]} << plane * kPlaneBits;
      }
      keys[key] = base + offset;
    }
  }
}

}  // namespace offload::tiles
