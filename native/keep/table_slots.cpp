#include "keep/table_slots.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "device/host_os.hpp"
#include "heap/native_memory.hpp"

namespace offload {
namespace {

template <class Bytes>
auto part_of(Bytes& bits, Range pages, Range addresses) {
  const Range part = pages.within(addresses);
  return std::span(bits).subspan(part.start - addresses.start, part.bytes());
}

}  // namespace

Range TableSlots::pages() const { return addresses_.widened(os::kPageBytes); }

Range TableSlots::own_pages() const {
  const std::size_t start = round_up(addresses_.start, os::kPageBytes);
  return {start, std::max(start, addresses_.end - addresses_.end % os::kPageBytes)};
}

void TableSlots::note_written(const RangeSet& pages) {
  for (const Range run : pages.meeting(this->pages())) unread_.add(run.within(this->pages()));
}

bool TableSlots::read(PageWatch::Area& area) {
  const RangeSet due = std::exchange(unread_, {});
  return area.add(due) && std::ranges::all_of(due.ranges(), [&](Range run) {
           // NOLINTNEXTLINE(performance-no-int-to-ptr)
           return read_native(reinterpret_cast<std::byte*>(run.within(addresses_).start),
                              part_of(bits_, run, addresses_));
         });
}

RangeSet TableSlots::after_move(RangeSet pages, Range addresses) const {
  const RangeSet slots = pages.within(addresses_);
  pages.remove(own_pages());
  for (const Range part : slots.ranges()) {
    const std::size_t start = addresses.start + (part.start - addresses_.start);
    pages.add(Range{start, start + part.bytes()}.widened(os::kPageBytes));
  }
  return pages;
}

std::optional<RangeSet> TableSlots::move(Range addresses, PageWatch::Area& area) {
  area.remove(own_pages());
  const TableSlots old = std::exchange(*this, TableSlots(addresses));
  if (!read(area)) return std::nullopt;
  RangeSet changed;
  for (std::size_t at = pages().start; at < pages().end; at += os::kPageBytes) {
    const Range page{at, at + os::kPageBytes};
    if (!std::ranges::equal(part_of(bits_, page, addresses), part_of(old.bits_, page, addresses)))
      changed.add(page);
  }
  return changed;
}

}  // namespace offload
