#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "device/range.hpp"

namespace offload {

/// Ranges of some memory that travel end to end, in the order in which they were added.
class Stretches {
 public:
  void add(Range range) {
    if (range.bytes() > 0) parts_.push_back({range.end, bytes() + range.bytes()});
  }

  [[nodiscard]] std::size_t bytes() const { return parts_.empty() ? 0 : parts_.back().sent_by; }

  /// Calls `action` for each part of the memory in some bytes of the transfer, with its offset in
  /// those.
  template <class Action>
  void for_each_part(std::size_t offset, std::size_t bytes, const Action& action) const {
    auto part = std::ranges::upper_bound(parts_, offset, {}, &Part::sent_by);
    for (std::size_t done = 0; done < bytes; ++part) {
      const std::size_t left = part->sent_by - offset - done;
      const std::size_t taken = std::min(left, bytes - done);
      action(Range{part->end - left, part->end - left + taken}, done);
      done += taken;
    }
  }

 private:
  struct Part {
    /// Where it ends, in the memory and in the transfer.
    std::size_t end;
    std::size_t sent_by;
  };

  std::vector<Part> parts_;
};

}  // namespace offload
