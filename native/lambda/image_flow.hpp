#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "heap/write_back.hpp"
#include "lambda/launches.hpp"
#include "lambda/supervisor.hpp"
#include "runtime/shard_flow.hpp"

namespace offload {

/// Sends a call's image, starts each launch once its part has arrived, and fetches what it wrote
/// while later ones run. The transfers have queues of their own, unless there is only one launch.
class ImageFlow : Immovable {
 public:
  /// Queues the kernel for the elements at some positions.
  using Start = std::function<void(Queue& queue, Range elements)>;

  /// The waits for the upload and the kernels call `supervisor`, and so throw what it does.
  ImageFlow(GpuContext::Workspace& workspace, const Launches& launches, WriteBack& write_back,
            Supervisor& supervisor, Start start);

  /// What it holds when `send` is called precedes every launch.
  [[nodiscard]] Queue& upload_queue() const { return up_; }
  /// Uploads the image to `base`, and returns once every launch's kernel is queued.
  void send(CopyPool& pool, const HeapImage& image, HeapAccess& heap, std::span<std::byte> ring,
            DevicePointer base);
  void wait_for_upload();
  /// After this, what goes on `last_queue` follows every launch.
  void wait_for_all_but_last();
  [[nodiscard]] Queue& last_queue() const { return flow_.queue_of(launches_.count() - 1); }
  /// For a fence in `last_queue`.
  void wait_for_kernels(Fence fence);

  /// For the results that were asked for early.
  void wait_for_downloads();

 private:
  [[nodiscard]] bool is_last(std::size_t launch) const { return launch + 1 == launches_.count(); }
  ShardFlow::Stages stages();
  void note_sent(std::size_t bytes);
  bool fetch_next();
  bool advance();
  void wait_under_supervision(Queue& queue, Fence fence);

  const Launches& launches_;
  WriteBack& write_back_;
  Supervisor& supervisor_;
  const Start start_;
  Queue& up_;
  Queue& down_;
  ShardFlow flow_;

  // By launch, for those that have got that far.
  std::vector<Fence> arrivals_;
  std::vector<Fence> fetches_;
};

}  // namespace offload
