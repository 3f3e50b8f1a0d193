#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "transfer/host_array.hpp"

namespace offload {

/// Another array, read and written in the form of kernels/narrow_tiles.hpp, and in whole tiles.
class NarrowArray final : public HostArray {
 public:
  /// Whether an array can have this form, and is large enough to gain by it.
  static bool suits(std::size_t bytes, std::size_t width);
  /// The size of the table of planes; zero for an array that does not suit.
  static std::size_t table_bytes(std::size_t bytes, std::size_t width);
  /// Whether a few tiles, taken as a sample, are all narrow. A wrong answer costs only time.
  static bool promises(HostArray& keys, std::size_t width);

  /// `read` fills the table, and `write` follows it.
  NarrowArray(HostArray& keys, std::size_t width, std::span<std::byte> table,
              VectorWidth vectors = widest_vectors());

  [[nodiscard]] std::size_t bytes() const override { return keys_.bytes(); }
  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override;
  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override;
  [[nodiscard]] Strips strips(std::size_t offset, std::size_t bytes) const override;

  /// The bits in which any two of the keys that have been read differ.
  [[nodiscard]] std::uint64_t varying_bits() const { return ones_ & zeros_; }

 private:
  template <class Bits>
  void read_tiles(std::size_t offset, std::span<std::byte> to, CopyStyle style);
  template <class Bits>
  void write_tiles(std::size_t offset, std::span<const std::byte> from, CopyStyle style);

  HostArray& keys_;
  const std::size_t width_;
  const std::span<std::byte> table_;
  const VectorWidth vectors_;
  /// The bits that are set in some key, and those that are clear in some key.
  alignas(64) std::atomic<std::uint64_t> ones_;
  std::atomic<std::uint64_t> zeros_;
};

}  // namespace offload
