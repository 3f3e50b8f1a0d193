#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <span>
#include <vector>

#include "heap/heap_access.hpp"

namespace offload {

/// Short rows whose identity nothing can tell. One batch of them lies back to back, as one object
/// of the image, so a row costs the walk no more than a look at its length.
class PackedRows {
 public:
  struct Batch {
    std::size_t object;
    /// Where the first row's reference lies in the image's records.
    std::size_t at;
    std::size_t width;
    std::size_t first_row = 0;
    std::size_t count = 0;
    /// The rest are null, or objects of their own.
    std::size_t packed = 0;
  };

  explicit PackedRows(std::pmr::memory_resource* memory) : batches_(memory), rows_(memory) {}

  /// Packs the rows that have up to `longest` elements, and returns how many elements those have.
  /// The objects must come in their order.
  int add(Batch batch, std::span<const HeapReader::Row> rows, int longest);

  [[nodiscard]] std::span<const Batch> batches() const { return batches_; }
  /// Writes the references to a batch's rows, which start at `data`.
  void link(const Batch& batch, std::byte* data, int class_id, std::span<std::byte> records) const;
  /// Copies a part of a batch's object.
  void read(HeapAccess& heap, std::size_t object, std::size_t offset,
            std::span<std::byte> to) const noexcept;

 private:
  struct Row {
    /// In bytes, from the start of its batch.
    std::uint32_t end;
    /// Negative unless it is packed.
    std::int32_t length;
  };

  std::pmr::vector<Batch> batches_;
  std::pmr::deque<Row> rows_;
};

}  // namespace offload
