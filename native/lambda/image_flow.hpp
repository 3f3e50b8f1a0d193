#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "heap/write_back.hpp"
#include "lambda/shards.hpp"
#include "runtime/shard_flow.hpp"

namespace offload {

/// Sends a call's image, starts each shard once its part has arrived, and fetches what it wrote
/// while later ones run. The transfers have queues of their own, unless there is only one shard.
class ImageFlow : Immovable {
 public:
  /// Queues the kernel for the elements at some positions.
  using Start = std::function<void(Queue& queue, Shards::Range elements)>;

  ImageFlow(GpuContext::Workspace& workspace, const Shards& shards, WriteBack& write_back,
            Start start);

  /// What it holds when `send` is called precedes every shard.
  [[nodiscard]] Queue& upload_queue() const { return up_; }
  /// Uploads the image to `base`, and returns once every shard's kernel is queued.
  void send(CopyPool& pool, const HeapImage& image, HeapAccess& heap, std::span<std::byte> ring,
            DevicePointer base);
  void wait_for_upload();
  /// After this, what goes on `last_queue` follows every shard.
  void wait_for_all_but_last();
  [[nodiscard]] Queue& last_queue() const { return flow_.queue_of(shards_.count() - 1); }
  /// For the results that were asked for early.
  void wait_for_downloads();

 private:
  [[nodiscard]] bool is_last(std::size_t shard) const { return shard + 1 == shards_.count(); }
  ShardFlow::Stages stages();
  void note_sent(std::size_t bytes);
  bool fetch_next();
  bool advance() { return flow_.advance() || fetch_next(); }

  const Shards& shards_;
  WriteBack& write_back_;
  const Start start_;
  Queue& up_;
  Queue& down_;
  ShardFlow flow_;

  // By shard, for those that have got that far.
  std::vector<Fence> arrivals_;
  std::vector<Fence> fetches_;
};

}  // namespace offload
