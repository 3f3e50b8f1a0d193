#include "lambda/slice_flow.hpp"

#include <exception>
#include <utility>

#include "transfer/pipeline.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {
namespace {

// It is not yet known what was written, so no more is asked for than keeps the link busy.
constexpr std::size_t kMostFetchesQueued = 2;

/// The range of an image that is sent, in the order of its slices.
class SentImage final : public HostArray {
 public:
  SentImage(const HeapImage& image, const Slices& slices, HeapAccess& heap)
      : image_(image), slices_(slices), heap_(heap) {}

  [[nodiscard]] std::size_t bytes() const override { return image_.sent().bytes(); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override {
    slices_.for_each_part(offset, to.size(), [&](Slices::Range part, std::size_t at) {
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
  const Slices& slices_;
  HeapAccess& heap_;
};

Queue& own_queue(GpuContext::Workspace& workspace, const Slices& slices, std::size_t index) {
  return workspace.queue(slices.count() == 1 ? 0 : index);
}

}  // namespace

SliceFlow::SliceFlow(GpuContext::Workspace& workspace, const Slices& slices, WriteBack& write_back,
                     Start start)
    : slices_(slices),
      write_back_(write_back),
      start_(std::move(start)),
      up_(workspace.queue()),
      runs_{&own_queue(workspace, slices, 1), &own_queue(workspace, slices, 2)},
      down_(own_queue(workspace, slices, 3)) {}

void SliceFlow::send(CopyPool& pool, const HeapImage& image, HeapAccess& heap,
                     std::span<std::byte> ring, DevicePointer base) {
  note_sent(0);
  if (SentImage sent(image, slices_, heap); sent.bytes() > 0) {
    upload(pool, up_, sent, ring, [&](std::span<const std::byte> staged, std::size_t offset) {
      slices_.for_each_part(offset, staged.size(), [&](Slices::Range part, std::size_t at) {
        up_.upload(staged.subspan(at, part.bytes()), base + part.start);
        note_sent(offset + at + part.bytes());
      });
      while (advance()) {
      }
    });
  }
  advance_until([&] { return started_ == slices_.count(); });
}

void SliceFlow::wait_for_upload() { wait_for(up_, arrivals_.back()); }

void SliceFlow::wait_for_all_but_last() {
  advance_until([&] { return ended_ == ends_.size(); });
}

void SliceFlow::wait_for_downloads() {
  if (!fetches_.empty()) wait_for(down_, fetches_.back());
}

void SliceFlow::note_sent(std::size_t bytes) {
  std::size_t served = arrivals_.size();
  while (served < slices_.count() && slices_.needs(served) <= bytes) ++served;
  if (served == arrivals_.size()) return;
  // A lone slice needs the fence only to time its upload.
  arrivals_.resize(served, bytes == 0 && slices_.count() == 1 ? 0 : up_.mark());
}

bool SliceFlow::start_next() {
  if (started_ == arrivals_.size()) return false;
  Queue& queue = queue_of(started_);
  if (&queue != &up_ && !up_.reached(arrivals_[started_])) return false;
  start_(queue, slices_.elements(started_));
  if (++started_ < slices_.count()) ends_.push_back(queue.mark());
  return true;
}

bool SliceFlow::end_next() {
  if (ended_ == ends_.size() || !queue_of(ended_).reached(ends_[ended_])) return false;
  ++ended_;
  return true;
}

bool SliceFlow::fetch_next() {
  const std::size_t slice = fetches_.size();
  if (slice == ended_) return false;
  if (slice >= kMostFetchesQueued && !down_.reached(fetches_[slice - kMostFetchesQueued]))
    return false;
  for (const Slices::Range range : slices_.finished_by(slice))
    write_back_.request_within(down_, range);
  fetches_.push_back(down_.mark());
  return true;
}

template <class Condition>
void SliceFlow::advance_until(const Condition& condition) {
  for (SpinWait wait; !condition();) {
    if (advance()) {
      wait.reset();
    } else {
      wait.pause();
    }
  }
}

}  // namespace offload
