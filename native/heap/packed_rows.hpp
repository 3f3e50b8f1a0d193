#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "heap/heap_access.hpp"

namespace offload {

class HeapImage;

/// Short rows whose identity nothing can tell. One batch of them lies back to back, as one object
/// of the image, so a row costs the walk no more than a look at its length. The copy threads work
/// out the references to them.
class PackedRows {
 public:
  struct Batch {
    std::size_t object;
    /// The object that refers to the rows, and the first row's index in it.
    std::size_t array;
    std::size_t position;
    std::size_t width;
    /// Of the rows that are too long to be packed, in their order.
    std::pmr::vector<std::size_t> long_rows;
    /// A packed row's length, or one of the marks below.
    std::pmr::vector<std::int16_t> lengths;
    std::size_t packed = 0;
  };

  explicit PackedRows(std::pmr::memory_resource* memory) : batches_(memory), by_place_(memory) {}

  /// Packs the rows that have up to `longest` elements, and returns how many elements those have.
  /// The objects must come in their order.
  int add(Batch batch, std::span<const HeapReader::Row> rows, int longest);
  /// Follows the last `add`.
  void index();

  [[nodiscard]] std::span<const Batch> batches() const { return batches_; }
  /// Copies a part of a batch's object.
  void read(HeapAccess& heap, std::size_t object, std::size_t offset,
            std::span<std::byte> to) const noexcept;
  /// Writes the references that lie in a part of an array, and leaves the rest of that alone.
  void write_references(const HeapImage& image, std::size_t array, std::size_t offset,
                        std::span<std::byte> to) const noexcept;

 private:
  static constexpr std::int16_t kNull = -1;
  static constexpr std::int16_t kLong = -2;

  std::pmr::vector<Batch> batches_;
  std::pmr::vector<const Batch*> by_place_;
};

}  // namespace offload
