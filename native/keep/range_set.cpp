#include "keep/range_set.hpp"

#include <algorithm>

namespace offload {

RangeSet::RangeSet(std::vector<Range> any, std::size_t gap) {
  std::ranges::sort(any, {}, &Range::start);
  for (Range range : any) {
    if (!is_empty() && range.start <= ranges_.back().end + gap) range.start = ranges_.back().start;
    add(range);
  }
}

void RangeSet::add(Range range) {
  if (range.is_empty()) return;
  const auto first = std::ranges::lower_bound(ranges_, range.start, {}, &Range::end);
  const auto end = std::ranges::upper_bound(ranges_, range.end, {}, &Range::start);
  if (first == end) {
    ranges_.insert(first, range);
    return;
  }
  *first = {std::min(range.start, first->start), std::max(range.end, std::prev(end)->end)};
  ranges_.erase(std::next(first), end);
}

void RangeSet::remove(Range range) {
  const std::span met = meeting(range);
  if (met.empty()) return;
  const Range before{met.front().start, range.start};
  const Range after{range.end, met.back().end};
  const auto position = met.data() - ranges_.data();
  const auto count = std::ssize(met);
  // What can fail comes before anything is lost.
  if (!after.is_empty()) ranges_.insert(ranges_.begin() + position + count, after);
  ranges_.erase(ranges_.begin() + position, ranges_.begin() + position + count);
  add(before);
}

std::span<const Range> RangeSet::meeting(Range range) const {
  if (range.is_empty()) return {};
  return {std::ranges::upper_bound(ranges_, range.start, {}, &Range::end),
          std::ranges::lower_bound(ranges_, range.end, {}, &Range::start)};
}

bool RangeSet::meets(const RangeSet& other) const {
  if (other.ranges_.size() < ranges_.size()) return other.meets(*this);
  return std::ranges::any_of(ranges_, [&](Range range) { return !other.meeting(range).empty(); });
}

RangeSet RangeSet::within(Range limits) const {
  RangeSet part;
  for (const Range range : meeting(limits)) part.ranges_.push_back(range.within(limits));
  return part;
}

std::size_t RangeSet::bytes() const {
  std::size_t all = 0;
  for (const Range range : ranges_) all += range.bytes();
  return all;
}

}  // namespace offload
