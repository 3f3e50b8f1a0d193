#include "keep/kept_graph.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "device/host_os.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

constexpr std::size_t kWindow = tuning::kKeptWindowBytes;
constexpr std::size_t kSlice = tuning::kKeptSliceBytes;
constexpr std::size_t kMostSlices = 256;
constexpr std::size_t kFewPages = 16;
/// Each follows one more reference from an object that has moved to another.
constexpr int kMostRounds = 8;

std::atomic<std::uint64_t> last_serial;

HeapImage image_of(HeapSurvey& survey) {
  HeapImage image;
  for (const HeapSurvey::Part& part : survey.parts()) {
    image.objects.push_back(
        {.kind = HeapImage::Kind::kSurveyed, .read = true, .written = true, .bytes = part.bytes});
  }
  image.lay_out();
  return image;
}

KeptGraph::Kind kind_of(const ObjectShape& shape, KeptHeap& heap) {
  const compiler::Class& type = *shape.node().type;
  KeptGraph::Kind kind{heap.weak(heap.class_object(type)),
                       type.name(),
                       shape.width() > 0 ? shape.node().element_type : compiler::Type::kVoid,
                       shape.has_identity,
                       shape.needs_room,
                       shape.longest_copied,
                       {}};
  for (const ObjectShape::Member& member : shape.members) {
    if (member.read) kind.fields.insert(member.field->id);
  }
  return kind;
}

template <class Work>
void on_all_threads(CopyPool& pool, std::size_t pieces, const Work& work) {
  CopyPool::Batch(pool, pieces, pieces / tuning::kWindowsPerHelper, work).run_all();
}

}  // namespace

KeptGraph::KeptGraph(const KeepTerms& terms, Handle array, Range reached, const GraphForm& form,
                     HeapSurvey& survey)
    : KeptData(terms, image_of(survey), false),
      serial_(++last_serial),
      array_(terms.heap.weak(array)),
      reached_(reached),
      layout_(form.layout),
      is_nested_(form.is_nested),
      survey_(survey.outlast_call()) {
  for (std::size_t at = 0; is_watched() && at < bytes(); at += kWindow) {
    due_.insert(due_.end(), windows_.size());
    windows_.push_back({Range{at, at + kWindow}.within(whole())});
  }
  for (const ObjectShape* shape : form.shapes) kinds_.push_back(kind_of(*shape, terms.heap));
  std::vector<DevicePointer> addresses;
  for (const HeapImage::Object& part : image().objects) addresses.push_back(data() + part.offset);
  survey.locate(addresses, {});
  let_go(survey);
}

void KeptGraph::let_go(HeapSurvey& survey) {
  std::atomic<bool> lacked_room = false;
  on_all_threads(context().copy_pool(), image().objects.size(), [&](std::size_t part) {
    if (!survey.let_go(part, is_watched())) lacked_room = true;
  });
  if (lacked_room) throw std::bad_alloc();
  if (!is_watched()) return;
  const HeapSurvey::TablePlace place = survey.place_table();
  address_ = place.address;
  slots_ = TableSlots(place.slots);
}

bool KeptGraph::serves(const GraphForm& form, Range reached) const {
  return reached.within(reached_) == reached && form.layout == layout_ &&
         std::ranges::equal(kinds_, form.shapes, [&](const Kind& has, const ObjectShape* wanted) {
           return (has.has_identity || !wanted->has_identity) &&
                  (has.needs_room || !wanted->needs_room) &&
                  has.longest_copied <=
                      std::max(wanted->longest_copied, wanted->longest_copyable) &&
                  heap().same(has.type->handle(), heap().class_object(*wanted->node().type));
         });
}

std::unique_ptr<HeapSurvey> KeptGraph::survey() const { return survey_->open(); }

std::unique_ptr<HeapBytes> KeptGraph::original() const { return survey()->bytes(); }

bool KeptGraph::overlaps(const KeptGraph& other) {
  if (const std::scoped_lock lock(apart_mutex_); apart_.contains(other.serial_)) return false;
  if (survey()->overlaps(*other.survey())) return true;
  const std::scoped_lock lock(apart_mutex_);
  if (apart_.size() == tuning::kMostHeld) apart_.erase(apart_.begin());
  apart_.insert(other.serial_);
  return false;
}

std::vector<std::size_t> KeptGraph::windows_on(const RangeSet& pages) const {
  std::vector<std::size_t> found;
  for (std::size_t window = 0; window < windows_.size(); ++window) {
    if (windows_[window].pages.meets(pages)) found.push_back(window);
  }
  return found;
}

void KeptGraph::note_upload() {
  const std::optional<RangeSet> written = area().take_written(slots_.pages());
  if (!written || !raced_slots_ || heap().address_of(array()) != address_)
    return raced_slots_.reset();
  for (const Range run : written->ranges()) raced_slots_->add(run);
}

std::optional<RangeSet> KeptGraph::take_written() {
  if (!raced_slots_) return std::nullopt;
  RangeSet written = std::exchange(*raced_slots_, {});
  // Both come before the scan. A collector may yet put the table or an element back where it was,
  // and only a later scan would show that.
  if (heap().address_of(array()) != address_ && !follow_table(written)) return std::nullopt;
  const std::optional<RangeSet> scanned = area().take_written();
  if (!scanned) return std::nullopt;
  for (const Range run : scanned->ranges()) written.add(run);
  slots_.note_written(written);
  return written;
}

/// Takes written pages as they lay before the move, and leaves them as they lie now.
bool KeptGraph::follow_table(RangeSet& written) {
  try {
    const auto [address, slots, has_unwatched_elements] = survey()->place_table();
    if (has_unwatched_elements) return false;
    address_ = address;
    written = slots_.after_move(std::move(written), slots);
    for (Window& window : windows_)
      window.pages = slots_.after_move(std::move(window.pages), slots);
    windows_by_page_.clear();
    const std::optional<RangeSet> changed = slots_.move(slots, area());
    if (!changed) return false;
    for (const Range run : changed->ranges()) written.add(run);
    return heap().address_of(array()) == address_;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

std::optional<RangeSet> KeptGraph::take_changes(Range /*wanted*/) {
  const std::optional<RangeSet> written = take_written();
  if (!written) return std::nullopt;
  RangeSet changes;
  const auto note = [&](std::span<const std::size_t> windows) {
    due_.insert(windows.begin(), windows.end());
    for (const std::size_t window : windows) changes.add(windows_[window].bytes);
  };
  if (written->bytes() > kFewPages * os::kPageBytes) {
    note(windows_on(*written));
    return changes;
  }
  if (windows_by_page_.size() > kFewPages * kFewPages) windows_by_page_.clear();
  for (const Range run : written->ranges()) {
    for (std::uintptr_t page = run.start; page < run.end; page += os::kPageBytes) {
      if (!windows_by_page_.contains(page))
        windows_by_page_.emplace(page, windows_on(RangeSet(Range{page, page + os::kPageBytes})));
      note(windows_by_page_.at(page));
    }
  }
  return changes;
}

void KeptGraph::split(std::size_t window, std::vector<std::size_t>& slices) {
  const Range all = windows_[window].bytes;
  for (std::size_t at = all.start + kSlice; at < all.end; at += kSlice) {
    slices.push_back(windows_.size());
    windows_.push_back({Range{at, at + kSlice}.within(all)});
    windows_[window] = {{all.start, all.start + kSlice}};
  }
}

std::vector<std::size_t> KeptGraph::take_due() {
  std::vector<std::size_t> windows(due_.begin(), due_.end());
  for (const std::size_t window : std::exchange(due_, {})) {
    const bool has_changed = !windows_[window].pages.is_empty();
    if (has_changed && windows.size() < kMostSlices &&
        windows_.size() < bytes() / kWindow + kMostSlices * kFewPages)
      split(window, windows);
  }
  return windows;
}

void KeptGraph::note_moved(std::vector<Range> on_card, const std::set<std::size_t>& traced) {
  const RangeSet moved(std::move(on_card));
  const auto origin = reinterpret_cast<std::uintptr_t>(data());
  for (std::size_t window = 0; !moved.is_empty() && window < windows_.size(); ++window) {
    const auto [start, end] = windows_[window].bytes;
    if (!moved.meeting({origin + start, origin + end}).empty() && !traced.contains(window))
      due_.insert(window);
  }
}

/// A reference may change before its page is protected. So what is found before that must be found
/// again afterwards.
bool KeptGraph::watch(RangeSet& bytes) {
  if (!slots_.read(area())) return false;
  const std::unique_ptr<HeapSurvey> objects = survey();
  std::set<std::size_t> traced;
  std::set<std::size_t> doubtful;
  std::vector<Range> pages;
  for (int round = 0; !due_.empty(); ++round) {
    if (round == kMostRounds) return false;
    const std::vector<std::size_t> windows = take_due();
    traced.insert(windows.begin(), windows.end());
    std::vector<Range> moved;
    Traces traces = trace(*objects, windows);
    for (std::size_t nth = 0; const std::size_t window : windows) {
      std::optional<Trace>& found = traces[nth++];
      if (!found) return false;
      bytes.add(windows_[window].bytes);
      moved.insert(moved.end(), found->moved.begin(), found->moved.end());
      if (found->pages == windows_[window].pages) continue;
      doubtful.insert(window);
      pages.insert(pages.end(), found->pages.ranges().begin(), found->pages.ranges().end());
      windows_[window].pages = std::move(found->pages);
    }
    // One that was traced before the object moved has missed that.
    if (!moved.empty()) doubtful = traced;
    note_moved(std::move(moved), traced);
  }
  if (doubtful.empty()) return true;
  windows_by_page_.clear();
  const std::vector<std::size_t> again(doubtful.begin(), doubtful.end());
  return area().add(RangeSet(std::move(pages), tuning::kBridgedGapBytes)) &&
         std::ranges::equal(trace(*objects, again), again,
                            [&](const std::optional<Trace>& found, std::size_t window) {
                              return found && found->moved.empty() &&
                                     found->pages == windows_[window].pages;
                            });
}

KeptGraph::Traces KeptGraph::trace(HeapSurvey& survey, std::span<const std::size_t> windows) const {
  Traces traces(windows.size());
  const auto trace_one = [&](std::size_t nth) {
    const Range window = windows_[windows[nth]].bytes;
    HeapSurvey::Trace found;
    for (const std::size_t index : image().objects_in(window)) {
      const HeapImage::Object& part = image().objects[index];
      const Range shown = window.within({part.offset, part.offset + part.bytes});
      if (!shown.is_empty() &&
          !survey.trace(index, shown.start - part.offset, shown.bytes(), found))
        return;
    }
    traces[nth] = {RangeSet(std::move(found.pages)), std::move(found.moved)};
  };
  on_all_threads(context().copy_pool(), windows.size(), [&](std::size_t nth) {
    try {
      trace_one(nth);
    } catch (const std::bad_alloc&) {
      traces[nth].reset();
    }
  });
  return traces;
}

}  // namespace offload
