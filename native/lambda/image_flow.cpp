#include "lambda/image_flow.hpp"

#include <utility>

#include "heap/sent_image.hpp"
#include "plan/tuning.hpp"
#include "transfer/pipeline.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {
namespace {

Queue& transfer_queue(GpuContext::Workspace& workspace, const Launches& launches, std::size_t nth) {
  return workspace.queue(launches.count() == 1 ? 0 : ShardFlow::kSlots + nth);
}

}  // namespace

ImageFlow::ImageFlow(GpuContext::Workspace& workspace, const Launches& launches,
                     WriteBack& write_back, Supervisor& supervisor, Start start)
    : launches_(launches),
      write_back_(write_back),
      supervisor_(supervisor),
      start_(std::move(start)),
      up_(transfer_queue(workspace, launches, 0)),
      down_(transfer_queue(workspace, launches, 1)),
      flow_(workspace, launches.count(), stages()) {}

/// The last launch's end is for the caller to await, and its results to fetch.
ShardFlow::Stages ImageFlow::stages() {
  const auto start = [this](Queue& queue, std::size_t launch) {
    start_(queue, launches_.elements(launch));
    // A lone launch still waits behind its upload.
    if (launches_.count() > 1 && launch == flow_.finished()) supervisor_.note_launch_running();
    return is_last(launch) ? 0 : queue.mark();
  };
  const auto has_arrived = [this](std::size_t launch) {
    return launch < arrivals_.size() && (launches_.count() == 1 || up_.reached(arrivals_[launch]));
  };
  const auto finish = [this](Queue& /*queue*/, std::size_t launch) {
    if (is_last(launch)) return;
    supervisor_.note_launch_ended();
    if (flow_.started() > launch + 1) supervisor_.note_launch_running();
  };
  return {.start = start, .finish = finish, .may_start = has_arrived};
}

void ImageFlow::send(CopyPool& pool, const HeapImage& image, HeapAccess& heap,
                     std::span<std::byte> ring, DevicePointer base) {
  note_sent(0);
  if (SentImage sent(image, launches_.sent(), heap); sent.bytes() > 0) {
    upload(pool, up_, sent, ring, [&](std::span<const std::byte> staged, std::size_t offset) {
      launches_.sent().for_each_part(offset, staged.size(), [&](Range part, std::size_t at) {
        up_.upload(staged.subspan(at, part.bytes()), base + part.start);
        note_sent(offset + at + part.bytes());
      });
      while (advance()) {
      }
    });
  }
  poll_until([&] { return flow_.all_started(); }, [&] { return advance(); });
}

bool ImageFlow::advance() {
  if (flow_.advance() || fetch_next()) return true;
  supervisor_.check();
  return false;
}

void ImageFlow::wait_under_supervision(Queue& queue, Fence fence) {
  poll_until([&] { return queue.reached(fence); },
             [&] {
               supervisor_.check();
               return false;
             });
}

void ImageFlow::wait_for_upload() {
  wait_under_supervision(up_, arrivals_.back());
  supervisor_.note_upload_ended();
  if (launches_.count() == 1) supervisor_.note_launch_running();
}

void ImageFlow::wait_for_kernels(Fence fence) { wait_under_supervision(last_queue(), fence); }

void ImageFlow::wait_for_all_but_last() {
  poll_until([&] { return flow_.all_finished(); }, [&] { return advance(); });
}

void ImageFlow::wait_for_downloads() {
  if (!fetches_.empty()) wait_for(down_, fetches_.back());
}

void ImageFlow::note_sent(std::size_t bytes) {
  std::size_t served = arrivals_.size();
  while (served < launches_.count() && launches_.needs(served) <= bytes) ++served;
  if (served == arrivals_.size()) return;
  // A lone launch needs the fence only to time its upload.
  arrivals_.resize(served, bytes == 0 && launches_.count() == 1 ? 0 : up_.mark());
}

bool ImageFlow::fetch_next() {
  const std::size_t launch = fetches_.size();
  if (launch == flow_.finished() || is_last(launch)) return false;
  if (launch >= tuning::kMostFetchesQueued &&
      !down_.reached(fetches_[launch - tuning::kMostFetchesQueued]))
    return false;
  for (const Range range : launches_.finished_by(launch)) write_back_.request_within(down_, range);
  fetches_.push_back(down_.mark());
  return true;
}

}  // namespace offload
