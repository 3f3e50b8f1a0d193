// Moves a host array to and from the device through pinned memory. The calling thread makes every
// device call; the copy pool only moves bytes between the array and the pinned memory.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>

#include "device/device.hpp"
#include "transfer/copy_pool.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// How an array of some size is cut up. A piece is what one thread copies at a time; the link
/// moves several pieces at once, since it is slow on small transfers.
struct Partition {
  explicit Partition(std::size_t array_bytes);

  [[nodiscard]] std::size_t offset(std::size_t piece) const;
  /// The bytes in pieces `first` up to but not including `end`.
  [[nodiscard]] std::size_t size(std::size_t first, std::size_t end) const;
  /// Where those pieces lie in `ring`, which they must not wrap round.
  [[nodiscard]] std::span<std::byte> slots(std::span<std::byte> ring, std::size_t first,
                                           std::size_t end) const;
  /// The pinned memory that serves as a Download's ring, for this array or any smaller one.
  [[nodiscard]] std::size_t ring_bytes() const { return size(0, ring_pieces); }
  /// The same for an upload. It is never more.
  [[nodiscard]] std::size_t upload_ring_bytes() const;

  std::size_t bytes;
  std::size_t piece_bytes;
  std::size_t pieces;
  std::size_t pieces_per_download;
  std::size_t ring_pieces;
  std::size_t helpers;
  CopyStyle style;
};

/// A transfer on its way, which ends before piece `end_piece`.
struct Transfer {
  Fence fence;
  std::size_t end_piece;
};

/// Copies all of `array` into `staging`, and sends it on while that is under way. The upload is
/// complete when the returned fence is reached. A `staging` as large as the array is left holding
/// it; a smaller one, of at least Partition::upload_ring_bytes, is used as a ring.
Fence upload(CopyPool& pool, Queue& queue, HostArray& array, std::span<std::byte> staging,
             DevicePointer to);

/// Queues the transfers of the bytes that were staged from `offset` in the array. It is called for
/// all of the array in order, on the calling thread, and may do other device work too.
using Send = std::function<void(std::span<const std::byte> staged, std::size_t offset)>;
/// For an array that does not lie in one piece on the device. `send` must use `queue`.
Fence upload(CopyPool& pool, Queue& queue, HostArray& array, std::span<std::byte> staging,
             const Send& send);

/// Brings device memory into an array through a ring of pinned memory.
class Download {
 public:
  /// Queues the first transfers behind the queue's earlier work. Does not touch the array. Writing
  /// that is as much work as copying `further_bytes` more.
  Download(CopyPool& pool, Queue& queue, DevicePointer from, std::span<std::byte> ring,
           HostArray& array, std::size_t further_bytes = 0);

  /// Writes the array. If it throws, any part of the array may have been written; the writing
  /// has stopped once the Download is destroyed.
  void finish();

 private:
  bool request_next();
  bool release_arrived();

  Queue& queue_;
  DevicePointer from_;
  std::span<std::byte> ring_;
  HostArray& array_;
  Partition partition_;
  std::deque<Transfer> in_flight_;
  std::size_t requested_ = 0;
  CopyPool::Batch copies_;
};

/// Writes `staging` back over the array. Needs no device, no thread and no memory.
void restore(std::span<const std::byte> staging, HostArray& array) noexcept;

void wait_for(Queue& queue, Fence fence);

}  // namespace offload
