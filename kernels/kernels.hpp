// The steps from which every job is put together. This header needs no CUDA.
//
// All pointers are to device memory. Each buffer is 16-byte aligned and padded to a multiple of 16
// bytes, and the padding may be overwritten. Indices, offsets and ranks are 32 bits wide.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "key_order.hpp"

namespace offload::kernels {

inline constexpr std::uint64_t kAllBits = ~std::uint64_t{};

struct Keys {
  std::byte* data;
  std::uint32_t count;
  std::size_t width;
  KeyCode code;
  /// The keys differ in no other bits, so a radix sort may be able to skip those at either end.
  std::uint64_t varying_bits = kAllBits;

  /// The same for their codes.
  [[nodiscard]] constexpr std::uint64_t varying_code_bits() const {
    return (code.keeps_bits_apart() ? varying_bits : kAllBits) & kAllBits >> (64 - 8 * width);
  }
};

struct Scratch {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// Ranges that the keys stay inside. There is one offset more than there are segments, and the
/// first stands for key 0.
struct Segments {
  const std::byte* offsets = nullptr;
  /// Zero for keys that are sorted as one.
  std::uint32_t count = 0;
};

/// Sorts the keys. The result is in their own buffer or in `spare`.
struct Sort {
  /// The time for each key grows with its segment, and beyond this a Permutation is quicker.
  static constexpr std::size_t kLongestSegment = 256;

  Keys keys;
  std::byte* spare;
  Segments segments{};
  /// For a Merge.
  bool leaves_codes = false;
  Scratch scratch{};
};

/// Merges two runs of sorted codes, 4 or 8 bytes wide, and writes their keys to `to`.
struct Merge {
  Keys first;
  Keys second;
  std::byte* to;
  Scratch scratch{};
};

/// Finds the indices of the keys in stable sorted order. The result is in one of `indices`.
struct Permutation {
  /// What each of `codes` needs for a key.
  static constexpr std::size_t code_width(std::size_t key_width) { return key_width == 8 ? 8 : 4; }

  Keys keys;
  std::array<std::byte*, 2> codes;
  std::array<std::byte*, 2> indices;
  Segments segments{};
  Scratch scratch{};
};

/// to[i] = from[indices[i]]
struct Gather {
  const std::byte* from;
  const std::byte* indices;
  std::uint32_t count;
  std::size_t width;
  std::byte* to;
  Scratch scratch{};
};

/// Writes to `to` the key that a sort would put at `rank`; or, `with_earlier`, that key and the
/// `rank` keys before it, in any order.
struct Selection {
  Keys keys;
  std::uint32_t rank;
  bool with_earlier;
  std::byte* to;
  Scratch scratch{};
};

/// Writes to `to` the indices of the `count` keys that a stable sort would put first. Those of
/// equal keys rise, and the order is otherwise open.
struct IndexSelection {
  Keys keys;
  std::uint32_t count;
  std::byte* to;
  Scratch scratch{};
};

/// Brings whole tiles into the form of narrow_tiles.hpp or out of it, in place.
struct Tiles {
  enum class Change : std::uint8_t { kNarrow, kWiden };

  Change change;
  std::byte* data;
  std::uint32_t count;
  std::size_t width;
  /// The table, which narrowing writes and widening reads.
  std::byte* planes;
  Scratch scratch{};
};

/// Sets a bit for each element of `now` that differs from `before`, and notes that in its
/// java::Chunk, which starts cleared. Then `before` is the same as `now`.
struct Changes {
  const std::byte* now;
  std::byte* before;
  /// A multiple of 256.
  std::size_t bytes;
  std::size_t width;
  std::byte* bits;
  std::byte* chunks;
  Scratch scratch{};
};

using Kernel =
    std::variant<Sort, Merge, Permutation, Gather, Selection, IndexSelection, Tiles, Changes>;

}  // namespace offload::kernels
