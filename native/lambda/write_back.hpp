#pragma once

#include <cstddef>
#include <span>

#include "lambda/heap_image.hpp"
#include "transfer/copy_pool.hpp"

namespace offload {

/// Brings back exactly what a kernel wrote, since another thread may own the rest of an array. The
/// heap is untouched until all of it has reached the host, so a fault on the way loses nothing.
class WriteBack {
 public:
  /// Each on the device and in pinned memory.
  struct Buffer {
    DevicePointer device;
    std::span<std::byte> host;
  };

  static std::size_t chunk_count(const HeapImage& image);
  static std::size_t bitmap_bytes(const HeapImage& image, std::size_t granule);

  /// `data` is the image's written range, and `bitmap` has a bit for each granule of that.
  WriteBack(const HeapImage& image, std::size_t granule, Buffer data, Buffer bitmap)
      : image_(image), granule_(granule), data_(data), bitmap_(bitmap) {}

  /// Queues the download of the chunks whose byte is set; of all, if `chunks` is empty.
  void request(Queue& queue, std::span<const std::byte> chunks) const;
  /// Cannot fail once it has begun to write.
  void commit(CopyPool& pool, HeapAccess& heap, std::span<const std::byte> chunks) const;

 private:
  void commit_chunk(HeapAccess& heap, std::size_t chunk, CopyStyle style) const noexcept;
  /// The first offset in the written range, from `offset` up to `end`, whose bit is `value`.
  [[nodiscard]] std::size_t find(bool value, std::size_t offset, std::size_t end) const;

  const HeapImage& image_;
  std::size_t granule_;
  Buffer data_;
  Buffer bitmap_;
};

}  // namespace offload
