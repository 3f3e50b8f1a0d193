#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "heap/write_back.hpp"
#include "lambda/shards.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// Takes a call's shards through the upload, the kernel and the download, which overlap. A queue
/// cannot wait for another, so the calling thread polls them. A lone shard uses one queue for all.
class ShardFlow : Immovable {
 public:
  /// Queues the kernel for the elements at some positions.
  using Start = std::function<void(Queue& queue, Shards::Range elements)>;

  /// What the workspace's first queue holds when `send` is called precedes every shard.
  ShardFlow(GpuContext::Workspace& workspace, const Shards& shards, WriteBack& write_back,
            Start start);

  /// Uploads the image to `base`, and returns once every shard's kernel is queued.
  void send(CopyPool& pool, const HeapImage& image, HeapAccess& heap, std::span<std::byte> ring,
            DevicePointer base);
  void wait_for_upload();
  /// After this, what goes on `last_queue` follows every shard.
  void wait_for_all_but_last();
  [[nodiscard]] Queue& last_queue() const { return queue_of(shards_.count() - 1); }
  /// For the results that were asked for early.
  void wait_for_downloads();

 private:
  [[nodiscard]] Queue& queue_of(std::size_t shard) const { return *runs_.at(shard % runs_.size()); }
  void note_sent(std::size_t bytes);
  // Each takes one shard a step further, if one is ready for that.
  bool start_next();
  bool end_next();
  bool fetch_next();
  bool advance() { return start_next() || end_next() || fetch_next(); }
  template <class Condition>
  void advance_until(const Condition& condition);

  const Shards& shards_;
  WriteBack& write_back_;
  const Start start_;
  Queue& up_;
  /// Shards alternate, so that the slowest threads of one do not leave the card idle.
  const std::array<Queue*, 2> runs_;
  Queue& down_;

  // By shard, for those that have got that far. The last shard's end is for the caller to await.
  std::vector<Fence> arrivals_;
  std::vector<Fence> ends_;
  std::vector<Fence> fetches_;
  std::size_t started_ = 0;
  std::size_t ended_ = 0;
};

}  // namespace offload
