#include "transfer/pipeline.hpp"

#include <algorithm>
#include <bit>

#include "device/host_os.hpp"
#include "device/nvtx.hpp"
#include "device/units.hpp"
#include "plan/tuning.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {
namespace {

/// A power of two near `bytes / parts`, within limits.
std::size_t share(std::size_t bytes, std::size_t parts, std::size_t least, std::size_t most) {
  return std::clamp(std::bit_floor(bytes / parts), least, most);
}

/// One transfer for each run of stretches that have the same strips.
void upload_runs(Queue& queue, const HostArray& array, std::span<const std::byte> staged,
                 std::size_t offset, DevicePointer to) {
  const auto used = [&](std::size_t at) {
    return array.strips(offset + at, std::min(tuning::kStretchBytes, staged.size() - at)).used;
  };
  for (std::size_t first = 0, end = 0; first < staged.size(); first = end) {
    do {
      end = std::min(end + tuning::kStretchBytes, staged.size());
    } while (end < staged.size() && used(end) == used(first));
    queue.upload(staged.subspan(first, end - first), to + offset + first,
                 array.strips(offset + first, end - first));
  }
}

}  // namespace

Partition::Partition(std::size_t array_bytes)
    : bytes(array_bytes),
      piece_bytes(share(bytes, 512, 16 * kKiB, 128 * kKiB)),
      pieces(divide_up(bytes, piece_bytes)),
      pieces_per_download(share(bytes, 8, 128 * kKiB, 4 * kMiB) / piece_bytes),
      ring_pieces(std::min(pieces, tuning::kRingBytes / piece_bytes)),
      helpers(bytes < tuning::kLeastShared ? 0 : bytes / tuning::kBytesPerHelper),
      style(bytes >= tuning::kLeastStreamed ? CopyStyle::kStreaming : CopyStyle::kCached) {}

std::size_t Partition::offset(std::size_t piece) const {
  return std::min(piece * piece_bytes, bytes);
}

std::size_t Partition::size(std::size_t first, std::size_t end) const {
  return offset(end) - offset(first);
}

std::size_t Partition::upload_ring_bytes() const {
  return std::min(bytes, tuning::kUploadRingBytes);
}

std::span<std::byte> Partition::slots(std::span<std::byte> ring, std::size_t first,
                                      std::size_t end) const {
  return ring.subspan(first % ring_pieces * piece_bytes, size(first, end));
}

Fence upload(CopyPool& pool, Queue& queue, HostArray& array, std::span<std::byte> staging,
             DevicePointer to) {
  return upload(pool, queue, array, staging,
                [&](std::span<const std::byte> staged, std::size_t offset) {
                  upload_runs(queue, array, staged, offset, to);
                });
}

Fence upload(CopyPool& pool, Queue& queue, HostArray& array, std::span<std::byte> staging,
             const Send& send) {
  const NvtxRange range("upload");
  Partition partition(array.bytes());
  const bool wraps = staging.size() < partition.bytes;
  partition.ring_pieces =
      wraps ? tuning::kUploadRingBytes / partition.piece_bytes : partition.pieces;
  // Where the ring stays in the cache, the device reads it from there, and memory is spared twice.
  if (wraps && os::shared_cache_bytes() >= 2 * tuning::kUploadRingBytes)
    partition.style = CopyStyle::kCached;
  // No transfer crosses the end of a lap, so none wraps round or ties up the whole ring.
  const std::size_t lap = wraps ? partition.ring_pieces / 4 : partition.pieces;
  CopyPool::Batch copies(pool, partition.pieces, partition.helpers, [&](std::size_t piece) {
    array.read(partition.offset(piece), partition.slots(staging, piece, piece + 1),
               partition.style);
  });
  std::size_t released = partition.ring_pieces;
  copies.release(released);

  // With two transfers queued the link never idles. Each takes all that is ready, so transfers
  // grow when the link is the bottleneck, and stay prompt when the copying is.
  std::deque<Transfer> in_flight;
  SpinWait wait;
  for (std::size_t sent = 0; sent < partition.pieces;) {
    const std::size_t lap_end = std::min(partition.pieces, (sent / lap + 1) * lap);
    const std::size_t ready = std::min(copies.finished(), lap_end);
    const bool worth_sending = partition.size(sent, ready) >= tuning::kLeastUpload;
    if (ready == lap_end || (worth_sending && in_flight.size() < 2)) {
      send(partition.slots(staging, sent, ready), partition.offset(sent));
      in_flight.push_back({queue.mark(), ready});
      sent = ready;
      wait.reset();
    } else if ((worth_sending || released < partition.pieces) && !in_flight.empty() &&
               queue.reached(in_flight.front().fence)) {
      const std::size_t free_to = in_flight.front().end_piece + partition.ring_pieces;
      if (released < partition.pieces)
        copies.release(released = std::min(free_to, partition.pieces));
      in_flight.pop_front();
    } else if (copies.run_one_piece()) {
      wait.reset();
    } else {
      wait.pause();
    }
  }
  return in_flight.back().fence;
}

Download::Download(CopyPool& pool, Queue& queue, DevicePointer from, std::span<std::byte> ring,
                   HostArray& array, std::size_t further_bytes)
    : queue_(queue),
      from_(from),
      ring_(ring),
      array_(array),
      partition_(array.bytes()),
      copies_(pool, partition_.pieces, Partition(array.bytes() + further_bytes).helpers,
              [this](std::size_t piece) {
                array_.write(partition_.offset(piece), partition_.slots(ring_, piece, piece + 1),
                             partition_.style);
              }) {
  while (request_next()) {
  }
}

void Download::finish() {
  const NvtxRange range("download");
  poll_until([&] { return copies_.finished() == partition_.pieces; },
             [&] { return release_arrived() || request_next() || copies_.run_one_piece(); });
}

bool Download::request_next() {
  // The ring is a whole number of transfers, or the whole array, so no transfer wraps round.
  const std::size_t end = std::min(requested_ + partition_.pieces_per_download, partition_.pieces);
  if (end == requested_ || end > copies_.finished() + partition_.ring_pieces) return false;
  const std::size_t offset = partition_.offset(requested_);
  const std::span slots = partition_.slots(ring_, requested_, end);
  queue_.download(from_ + offset, slots, array_.strips(offset, slots.size()));
  in_flight_.push_back({queue_.mark(), end});
  requested_ = end;
  return true;
}

bool Download::release_arrived() {
  if (in_flight_.empty() || !queue_.reached(in_flight_.front().fence)) return false;
  copies_.release(in_flight_.front().end_piece);
  in_flight_.pop_front();
  return true;
}

void restore(std::span<const std::byte> staging, HostArray& array) noexcept {
  const Partition partition(array.bytes());
  for (std::size_t piece = 0; piece < partition.pieces; ++piece) {
    const std::size_t offset = partition.offset(piece);
    array.write(offset, staging.subspan(offset, partition.size(piece, piece + 1)), partition.style);
  }
}

void wait_for(Queue& queue, Fence fence) {
  for (SpinWait wait; !queue.reached(fence);) wait.pause();
}

}  // namespace offload
