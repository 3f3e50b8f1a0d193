#include "lambda/shard_flow.hpp"

#include <exception>
#include <utility>

#include "plan/tuning.hpp"
#include "transfer/pipeline.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {
namespace {

/// The range of an image that is sent, in the order of its shards.
class SentImage final : public HostArray {
 public:
  SentImage(const HeapImage& image, const Shards& shards, HeapAccess& heap)
      : image_(image), shards_(shards), heap_(heap) {}

  [[nodiscard]] std::size_t bytes() const override { return image_.sent().bytes(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    shards_.for_each_part(offset, to.size(), [&](Shards::Range part, std::size_t at) {
      image_.read(heap_, part, &to[at], style);
    });
  }

  /// Results come back through WriteBack.
  void write(std::size_t /*offset*/, std::span<const std::byte> /*from*/,
             CopyStyle /*style*/) noexcept override {
    std::terminate();
  }

 private:
  const HeapImage& image_;
  const Shards& shards_;
  HeapAccess& heap_;
};

Queue& own_queue(GpuContext::Workspace& workspace, const Shards& shards, std::size_t index) {
  return workspace.queue(shards.count() == 1 ? 0 : index);
}

}  // namespace

ShardFlow::ShardFlow(GpuContext::Workspace& workspace, const Shards& shards, WriteBack& write_back,
                     Start start)
    : shards_(shards),
      write_back_(write_back),
      start_(std::move(start)),
      up_(workspace.queue()),
      runs_{&own_queue(workspace, shards, 1), &own_queue(workspace, shards, 2)},
      down_(own_queue(workspace, shards, 3)) {}

void ShardFlow::send(CopyPool& pool, const HeapImage& image, HeapAccess& heap,
                     std::span<std::byte> ring, DevicePointer base) {
  note_sent(0);
  if (SentImage sent(image, shards_, heap); sent.bytes() > 0) {
    upload(pool, up_, sent, ring, [&](std::span<const std::byte> staged, std::size_t offset) {
      shards_.for_each_part(offset, staged.size(), [&](Shards::Range part, std::size_t at) {
        up_.upload(staged.subspan(at, part.bytes()), base + part.start);
        note_sent(offset + at + part.bytes());
      });
      while (advance()) {
      }
    });
  }
  advance_until([&] { return started_ == shards_.count(); });
}

void ShardFlow::wait_for_upload() { wait_for(up_, arrivals_.back()); }

void ShardFlow::wait_for_all_but_last() {
  advance_until([&] { return ended_ == ends_.size(); });
}

void ShardFlow::wait_for_downloads() {
  if (!fetches_.empty()) wait_for(down_, fetches_.back());
}

void ShardFlow::note_sent(std::size_t bytes) {
  std::size_t served = arrivals_.size();
  while (served < shards_.count() && shards_.needs(served) <= bytes) ++served;
  if (served == arrivals_.size()) return;
  // A lone shard needs the fence only to time its upload.
  arrivals_.resize(served, bytes == 0 && shards_.count() == 1 ? 0 : up_.mark());
}

bool ShardFlow::start_next() {
  if (started_ == arrivals_.size()) return false;
  Queue& queue = queue_of(started_);
  if (&queue != &up_ && !up_.reached(arrivals_[started_])) return false;
  start_(queue, shards_.elements(started_));
  if (++started_ < shards_.count()) ends_.push_back(queue.mark());
  return true;
}

bool ShardFlow::end_next() {
  if (ended_ == ends_.size() || !queue_of(ended_).reached(ends_[ended_])) return false;
  ++ended_;
  return true;
}

bool ShardFlow::fetch_next() {
  const std::size_t shard = fetches_.size();
  if (shard == ended_) return false;
  if (shard >= tuning::kMostFetchesQueued &&
      !down_.reached(fetches_[shard - tuning::kMostFetchesQueued]))
    return false;
  for (const Shards::Range range : shards_.finished_by(shard))
    write_back_.request_within(down_, range);
  fetches_.push_back(down_.mark());
  return true;
}

template <class Condition>
void ShardFlow::advance_until(const Condition& condition) {
  for (SpinWait wait; !condition();) {
    if (advance()) {
      wait.reset();
    } else {
      wait.pause();
    }
  }
}

}  // namespace offload
