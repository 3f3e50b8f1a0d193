#include "keep/page_watch.hpp"

#include <algorithm>
#include <new>

#include "device/host_os.hpp"

namespace offload {

bool PageWatch::scan(Range range, bool is_native) {
  bool is_complete = false;
  try {
    is_complete = pages_.protect(range, is_native, [&](Range written) {
      for (Area* area : areas_) {
        for (const Range own : area->pages_.meeting(written))
          area->written_.add(own.within(written));
      }
    });
  } catch (const std::bad_alloc&) {
    is_complete = false;
  }
  if (is_complete) return true;
  // Marks may have been cleared and not reported.
  for (Area* area : areas_) area->has_failed_ |= !area->pages_.meeting(range).empty();
  return false;
}

bool PageWatch::has_some(Range range) const {
  return std::ranges::any_of(
      areas_, [&](const Area* area) { return !area->pages_.meeting(range).empty(); });
}

PageWatch::Area::Area(PageWatch& watch, bool is_native) : watch_(watch), is_native_(is_native) {
  const std::scoped_lock lock(watch_.mutex_);
  watch_.areas_.push_back(this);
}

PageWatch::Area::~Area() {
  const std::scoped_lock lock(watch_.mutex_);
  std::erase(watch_.areas_, this);
  for (Range range : pages_.ranges()) {
    // Neighbours share a page at most, which is left as it is.
    if (range.bytes() <= 2 * os::kPageBytes) continue;
    range = {range.start + os::kPageBytes, range.end - os::kPageBytes};
    if (!watch_.has_some(range)) watch_.pages_.lift(range);
  }
  if (!is_native_) return;
  for (const Range range : pages_.ranges()) {
    if (!watch_.has_some(range)) watch_.pages_.withdraw(range);
  }
}

bool PageWatch::Area::add(const RangeSet& pages) {
  const std::scoped_lock lock(watch_.mutex_);
  RangeSet fresh = pages;
  for (const Range range : pages.ranges()) {
    for (const Range known : pages_.meeting(range)) fresh.remove(known);
  }
  if (fresh.is_empty()) return !has_failed_;
  // Each enrolment may split a mapping, of which a process may have only so many. The heap's stay
  // for good, and so are wide enough to merge.
  const Range all{fresh.ranges().front().start, fresh.ranges().back().end};
  if (!watch_.pages_.enrol(is_native_ ? all : all.widened(os::kHugePageBytes))) return false;
  for (const Range range : fresh.ranges()) {
    if (!watch_.scan(range, is_native_)) return false;
    pages_.add(range);
  }
  return !has_failed_;
}

void PageWatch::Area::remove(Range pages) {
  const std::scoped_lock lock(watch_.mutex_);
  pages_.remove(pages);
  written_.remove(pages);
  if (!pages.is_empty() && !watch_.has_some(pages)) watch_.pages_.lift(pages);
}

std::optional<RangeSet> PageWatch::Area::take_written(Range limits) {
  const std::scoped_lock lock(watch_.mutex_);
  for (const Range range : pages_.meeting(limits)) {
    if (!has_failed_) watch_.scan(range.within(limits), is_native_);
  }
  if (has_failed_) return std::nullopt;
  RangeSet taken = written_.within(limits);
  written_.remove(limits);
  return taken;
}

}  // namespace offload
