#include "transfer/narrow_array.hpp"

#include <algorithm>
#include <array>

#include "device/units.hpp"
#include "plan/tuning.hpp"
#include "transfer/host_tiles.hpp"

namespace offload {
namespace {

using tiles::kGroupKeys;
using tiles::kTileBytes;
using tiles::Survey;
using tiles::Tile;

constexpr std::size_t kSampleTiles = 4;

/// Calls `action` with `planes`, which is less than `kLimit`, as a constant.
template <unsigned kLimit, class Action>
void with_constant(unsigned planes, const Action& action) {
  if (planes == kLimit - 1) return action(std::integral_constant<unsigned, kLimit - 1>());
  if constexpr (kLimit > 1) with_constant<kLimit - 1>(planes, action);
}

}  // namespace

bool NarrowArray::suits(std::size_t bytes, std::size_t width) {
  return bytes > tuning::kMostAlwaysPlain &&
         (width == sizeof(std::uint32_t) || width == sizeof(std::uint64_t));
}

std::size_t NarrowArray::table_bytes(std::size_t bytes, std::size_t width) {
  return suits(bytes, width) ? bytes / kTileBytes : 0;
}

bool NarrowArray::promises(HostArray& keys, std::size_t width) {
  if (!suits(keys.bytes(), width)) return false;
  return tiles::with_bits_type(width, [&]<class Bits>(Bits) {
    std::array<Bits, Tile<Bits>::kKeys> sample{};
    const std::size_t stride = keys.bytes() / kTileBytes / kSampleTiles * kTileBytes;
    for (std::size_t tile = 0; tile < kSampleTiles; ++tile) {
      keys.read(tile * stride, std::as_writable_bytes(std::span(sample)), CopyStyle::kCached);
      if (Survey<Bits>().add(sample) == Tile<Bits>::kAllPlanes) return false;
    }
    return true;
  });
}

NarrowArray::NarrowArray(HostArray& keys, std::size_t width, std::span<std::byte> table,
                         VectorWidth vectors)
    : keys_(keys), width_(width), table_(table), vectors_(vectors) {}

void NarrowArray::read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept {
  tiles::with_bits_type(width_, [&]<class Bits>(Bits) { read_tiles<Bits>(offset, to, style); });
}

void NarrowArray::write(std::size_t offset, std::span<const std::byte> from,
                        CopyStyle style) noexcept {
  tiles::with_bits_type(width_, [&]<class Bits>(Bits) { write_tiles<Bits>(offset, from, style); });
}

// The buffers are written before they are read, and clearing them would cost as much again.
// NOLINTBEGIN(cppcoreguidelines-pro-type-member-init)

template <class Bits>
void NarrowArray::read_tiles(std::size_t offset, std::span<std::byte> to, CopyStyle style) {
  constexpr unsigned kAllPlanes = Tile<Bits>::kAllPlanes;
  alignas(kLineBytes) std::array<Bits, Tile<Bits>::kKeys> buffer;
  alignas(kLineBytes) std::array<std::byte, tiles::used_bytes(sizeof(Bits), kAllPlanes - 1)> narrow;
  Survey<Bits> survey;
  for (std::size_t at = 0; at < to.size(); at += kTileBytes) {
    const std::span keys = std::span(buffer).first(std::min(kTileBytes, to.size() - at) / width_);
    keys_.read(offset + at, std::as_writable_bytes(keys), CopyStyle::kCached);
    std::span<const std::byte> tile = std::as_bytes(keys);
    if (tile.size() == kTileBytes) {
      with_vectors(vectors_, [&] {
        const unsigned planes = survey.add(keys);
        table_[(offset + at) / kTileBytes] = static_cast<std::byte>(planes);
        with_constant<kAllPlanes>(planes, [&](auto constant) {
          tiles::narrow_tile<Bits, constant>(keys.data(), narrow.data());
          tile = std::span(narrow).first(tiles::used_bytes(width_, planes));
        });
      });
    } else {
      for (const Bits key : keys) survey.add(key);
    }
    copy_bytes(tile, &to[at], style, vectors_);
  }
  ones_ |= survey.ones;
  zeros_ |= survey.zeros;
}

template <class Bits>
void NarrowArray::write_tiles(std::size_t offset, std::span<const std::byte> from,
                              CopyStyle style) {
  alignas(kLineBytes) std::array<Bits, Tile<Bits>::kKeys> keys;
  for (std::size_t at = 0; at < from.size(); at += kTileBytes) {
    std::span<const std::byte> tile = from.subspan(at, std::min(kTileBytes, from.size() - at));
    if (tile.size() == kTileBytes) {
      const auto planes = static_cast<unsigned>(table_[(offset + at) / kTileBytes]);
      with_vectors(vectors_, [&] {
        with_constant<Tile<Bits>::kAllPlanes>(planes, [&](auto constant) {
          tiles::widen_tile<Bits, constant>(tile.data(), keys.data());
          tile = std::as_bytes(std::span(keys));
        });
      });
    }
    keys_.write(offset + at, tile, style);
  }
}

// NOLINTEND(cppcoreguidelines-pro-type-member-init)

Strips NarrowArray::strips(std::size_t offset, std::size_t bytes) const {
  if (bytes < kTileBytes) return {};
  const std::byte planes =
      std::ranges::max(table_.subspan(offset / kTileBytes, bytes / kTileBytes));
  const std::size_t used = tiles::used_bytes(width_, static_cast<unsigned>(planes));
  return used < kTileBytes ? Strips{bytes / kTileBytes, kTileBytes, used} : Strips{};
}

}  // namespace offload
