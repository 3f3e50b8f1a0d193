#pragma once

#include <algorithm>
#include <cstddef>

namespace offload {

/// Offsets, positions or addresses, from `start` up to `end`.
struct Range {
  std::size_t start = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t bytes() const { return end - start; }
  [[nodiscard]] bool is_empty() const { return end <= start; }
  [[nodiscard]] Range within(Range limits) const {
    return {std::clamp(start, limits.start, limits.end), std::clamp(end, limits.start, limits.end)};
  }
  /// To multiples of `step`.
  [[nodiscard]] Range widened(std::size_t step) const {
    return {start - start % step, end + (step - end % step) % step};
  }
  bool operator==(const Range&) const = default;
};

}  // namespace offload
