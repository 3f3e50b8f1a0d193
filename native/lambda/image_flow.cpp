#include "lambda/image_flow.hpp"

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

Queue& transfer_queue(GpuContext::Workspace& workspace, const Shards& shards, std::size_t nth) {
  return workspace.queue(shards.count() == 1 ? 0 : ShardFlow::kSlots + nth);
}

}  // namespace

ImageFlow::ImageFlow(GpuContext::Workspace& workspace, const Shards& shards, WriteBack& write_back,
                     Start start)
    : shards_(shards),
      write_back_(write_back),
      start_(std::move(start)),
      up_(transfer_queue(workspace, shards, 0)),
      down_(transfer_queue(workspace, shards, 1)),
      flow_(workspace, shards.count(), stages()) {}

/// The last shard's end is for the caller to await, and its results to fetch.
ShardFlow::Stages ImageFlow::stages() {
  const auto start = [this](Queue& queue, std::size_t shard) {
    start_(queue, shards_.elements(shard));
    return is_last(shard) ? 0 : queue.mark();
  };
  const auto has_arrived = [this](std::size_t shard) {
    return shard < arrivals_.size() && (shards_.count() == 1 || up_.reached(arrivals_[shard]));
  };
  return {.start = start, .may_start = has_arrived};
}

void ImageFlow::send(CopyPool& pool, const HeapImage& image, HeapAccess& heap,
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
  poll_until([&] { return flow_.all_started(); }, [&] { return advance(); });
}

void ImageFlow::wait_for_upload() { wait_for(up_, arrivals_.back()); }

void ImageFlow::wait_for_all_but_last() {
  poll_until([&] { return flow_.all_finished(); }, [&] { return advance(); });
}

void ImageFlow::wait_for_downloads() {
  if (!fetches_.empty()) wait_for(down_, fetches_.back());
}

void ImageFlow::note_sent(std::size_t bytes) {
  std::size_t served = arrivals_.size();
  while (served < shards_.count() && shards_.needs(served) <= bytes) ++served;
  if (served == arrivals_.size()) return;
  // A lone shard needs the fence only to time its upload.
  arrivals_.resize(served, bytes == 0 && shards_.count() == 1 ? 0 : up_.mark());
}

bool ImageFlow::fetch_next() {
  const std::size_t shard = fetches_.size();
  if (shard == flow_.finished() || is_last(shard)) return false;
  if (shard >= tuning::kMostFetchesQueued &&
      !down_.reached(fetches_[shard - tuning::kMostFetchesQueued]))
    return false;
  for (const Shards::Range range : shards_.finished_by(shard))
    write_back_.request_within(down_, range);
  fetches_.push_back(down_.mark());
  return true;
}

}  // namespace offload
