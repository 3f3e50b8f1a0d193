#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "generated/launch_block.hpp"
#include "heap/heap_image.hpp"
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
  using Chunks = std::span<const java::Chunk>;

  /// `data` is the image's written range, and `bitmap` has a bit for each granule of that.
  WriteBack(const HeapImage& image, std::size_t granule, Buffer data, Buffer bitmap);

  [[nodiscard]] std::size_t chunk_count() const { return requested_.size(); }

  // These queue downloads. No chunk's data comes down twice.
  /// The data of the chunks that lie wholly in a range of the image, which is not written again.
  void request_within(Queue& queue, Range range);
  void request_all(Queue& queue);
  /// The data of all chunks that reach into a range of the image.
  void request_round(Queue& queue, Range range);
  /// What `commit` still lacks.
  void request_written(Queue& queue, Chunks chunks);

  [[nodiscard]] std::span<const std::byte> data() const { return data_.host; }

  /// What can fail comes first: making objects, and then writing native memory. After a failure it
  /// returns false, and the heap is as it was. Throws std::bad_alloc, with the same effect.
  [[nodiscard]] bool commit(CopyPool& pool, HeapAccess& heap, Chunks chunks,
                            bool has_references = false) const;
  /// In place of that, for an image of primitives on the heap.
  void write_chunk(HeapBytes& heap, std::size_t chunk, java::Chunk note,
                   CopyStyle style) const noexcept;

 private:
  template <class Wanted>
  void request_data(Queue& queue, Range chunks, const Wanted& wanted);
  enum class Pass : std::uint8_t { kReferences, kNative, kHeap };

  /// Calls `take` with objects that are native or are not, and some runs of what is written in
  /// them.
  template <class Take>
  void for_each_runs(std::size_t chunk, bool has_gaps, bool is_native, const Take& take) const;
  /// The first offset in the written range, from `offset` up to `end`, whose bit is `value`.
  [[nodiscard]] std::size_t find(bool value, std::size_t offset, std::size_t end) const;

  const HeapImage& image_;
  std::size_t granule_;
  Buffer data_;
  Buffer bitmap_;
  std::vector<bool> requested_;
};

}  // namespace offload
