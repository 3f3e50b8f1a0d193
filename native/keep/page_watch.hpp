#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/written_pages.hpp"
#include "keep/range_set.hpp"

namespace offload {

/// Tells each Area which of its pages have been written. The system has one mark for each page, and
/// a scan clears it, so what any scan finds goes to all areas that have the page. Thread-safe.
class PageWatch : Immovable {
 public:
  class Area;

  [[nodiscard]] const std::optional<std::string>& obstacle() const { return pages_.obstacle(); }

 private:
  /// These two need the mutex.
  bool scan(Range range, bool is_native);
  [[nodiscard]] bool has_some(Range range) const;

  std::mutex mutex_;
  os::WrittenPages pages_;
  std::vector<Area*> areas_;
};

/// Pages of the Java heap, or else of native memory. Its ranges are of addresses, in whole pages.
class PageWatch::Area : Immovable {
 public:
  Area(PageWatch& watch, bool is_native);
  ~Area();

  /// Once this has returned true, every later write to those pages will be reported.
  [[nodiscard]] bool add(const RangeSet& pages);
  /// Forgets those pages, and any writes to them.
  void remove(Range pages);
  /// Its pages within the limits that have been written since they were added or last taken. Absent
  /// if that is no longer known, as when the memory has been unmapped.
  [[nodiscard]] std::optional<RangeSet> take_written(Range limits = {0, SIZE_MAX});

 private:
  friend class PageWatch;

  PageWatch& watch_;
  const bool is_native_;
  RangeSet pages_;
  RangeSet written_;
  bool has_failed_ = false;
};

}  // namespace offload
