#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "runtime/gpu_context.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {

/// Overlaps a job's transfers with its kernels. The job's shards alternate between two slots, each
/// with a queue, so that one crosses the link while the other is computed. A queue cannot wait for
/// another, so the calling thread polls them. Shards start in order, and finish in order.
class ShardFlow : Immovable {
 public:
  static constexpr std::size_t kSlots = 2;

  struct Stages {
    /// Queues a shard's work, and returns the fence in that queue which `finish` must wait for.
    std::function<Fence(Queue& queue, std::size_t shard)> start;
    /// What is then left for the host to do, if anything. It frees the shard's slot.
    std::function<void(Queue& queue, std::size_t shard)> finish{};
    /// For shards that have no buffers in their slot, and wait for something else instead.
    std::function<bool(std::size_t shard)> may_start{};
  };

  ShardFlow(GpuContext::Workspace& workspace, std::size_t shards, Stages stages);

  /// It is also the index of the shard's queue in the Workspace.
  static constexpr std::size_t slot_of(std::size_t shard) { return shard % kSlots; }
  [[nodiscard]] Queue& queue_of(std::size_t shard) const {
    return workspace_.queue(slot_of(shard));
  }
  [[nodiscard]] std::size_t started() const { return ends_.size(); }
  [[nodiscard]] std::size_t finished() const { return finished_; }
  [[nodiscard]] bool all_started() const { return ends_.size() == shards_; }
  [[nodiscard]] bool all_finished() const { return finished_ == shards_; }

  /// Starts the next shard if it may, and else finishes one if it can. Returns whether it did.
  bool advance() { return start_next() || finish_next(); }
  /// Returns once every shard is finished. Work beyond a shard's fence may still be running.
  void run() {
    poll_until([&] { return all_finished(); }, [&] { return advance(); });
  }
  /// Waits for that work too.
  void drain();

 private:
  bool start_next();
  bool finish_next();

  GpuContext::Workspace& workspace_;
  const std::size_t shards_;
  const Stages stages_;
  /// Of the shards that have started.
  std::vector<Fence> ends_;
  std::size_t finished_ = 0;
};

}  // namespace offload
