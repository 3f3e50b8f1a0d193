#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "device/range.hpp"

namespace offload {

/// Ranges in order, of which no two touch. Adding them in order is quick.
class RangeSet {
 public:
  RangeSet() = default;
  explicit RangeSet(Range only) { add(only); }
  /// Ranges that are at most `gap` apart become one.
  explicit RangeSet(std::vector<Range> any, std::size_t gap = 0);

  void add(Range range);
  void remove(Range range);

  [[nodiscard]] std::span<const Range> ranges() const { return ranges_; }
  /// Those that have a part in `range`.
  [[nodiscard]] std::span<const Range> meeting(Range range) const;
  [[nodiscard]] bool meets(const RangeSet& other) const;
  [[nodiscard]] RangeSet within(Range limits) const;
  [[nodiscard]] bool is_empty() const { return ranges_.empty(); }
  [[nodiscard]] std::size_t bytes() const;
  bool operator==(const RangeSet&) const = default;

 private:
  std::vector<Range> ranges_;
};

}  // namespace offload
