#include "keep/kept_data.hpp"

#include <utility>

#include "device/host_os.hpp"
#include "heap/sent_image.hpp"
#include "plan/tuning.hpp"
#include "transfer/pipeline.hpp"
#include "transfer/stretches.hpp"

namespace offload {

KeptData::KeptData(const KeepTerms& terms, HeapImage image, bool is_native)
    : heap_(terms.heap),
      context_(terms.context),
      image_(std::move(image)),
      // A load with a bad index reads the element behind an array.
      block_(context_.keep(image_.bytes() + kDeviceAlignment)),
      outdated_(whole()) {
  if (terms.watch != nullptr) area_.emplace(*terms.watch, is_native);
}

std::optional<std::size_t> KeptData::review(Range wanted) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_spoilt_, true) || !is_watched()) return std::nullopt;
  const std::optional<RangeSet> changes = take_changes(wanted);
  if (!changes || changes->bytes() > std::max(wanted.bytes() / 2, tuning::kAlwaysMended))
    return std::nullopt;
  for (const Range range : changes->ranges()) outdated_.add(range);
  version_ += changes->is_empty() ? 0 : 1;
  reviews_in_vain_ =
      changes->is_empty() ? std::min(reviews_in_vain_ + 1, tuning::kReviewsBeforePresuming) : 0;
  is_spoilt_ = false;
  return outdated_.within(wanted).bytes();
}

std::optional<KeptData::Version> KeptData::presume(Range wanted) {
  const std::scoped_lock lock(mutex_);
  const bool is_likely = !is_spoilt_ && reviews_in_vain_ == tuning::kReviewsBeforePresuming &&
                         outdated_.within(wanted).is_empty();
  return is_likely ? std::optional(version_) : std::nullopt;
}

bool KeptData::confirm(Range wanted, Version presumed) {
  const bool is_usable = review(wanted).has_value();
  const std::scoped_lock lock(mutex_);
  return is_usable && version_ == presumed;
}

bool KeptData::refresh(Range wanted) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_spoilt_, true)) return false;
  RangeSet due = outdated_.within(wanted.widened(HeapImage::kWrittenAlignment));
  if (!due.is_empty()) {
    if ((is_watched() && !watch(due)) || !upload(due)) return false;
    if (is_watched()) note_upload();
  }
  for (const Range range : due.ranges()) outdated_.remove(range);
  is_spoilt_ = false;
  return true;
}

bool KeptData::upload(const RangeSet& bytes) {
  const std::unique_ptr<HeapBytes> source = original();
  Stretches stretches;
  for (const Range range : bytes.ranges()) stretches.add(range);
  SentImage outdated(image_, stretches, *source);
  const std::size_t ring_bytes = Partition(outdated.bytes()).upload_ring_bytes();
  GpuContext::Workspace workspace(context_, {0, round_up(ring_bytes, os::kPageBytes)});
  const auto start = Clock::now();
  Queue& queue = workspace.queue();
  const auto send = [&](std::span<const std::byte> staged, std::size_t offset) {
    // Other calls may be running on the copy, and a bad reference could lead them anywhere.
    if (source->failure()) return;
    stretches.for_each_part(offset, staged.size(), [&](Range part, std::size_t at) {
      queue.upload(staged.subspan(at, part.bytes()), data() + part.start);
    });
  };
  wait_for(queue, offload::upload(context_.copy_pool(), queue, outdated,
                                  workspace.take_pinned(ring_bytes), send));
  const auto end = Clock::now();
  workspace.finish(start, end, end, end);
  return !source->failure();
}

}  // namespace offload
