#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "heap/heap_image.hpp"

namespace offload {

/// A call's elements in launches, and the order in which its image is sent so that each can start
/// early: first all that has no affine access, then what each launch adds of every other array.
class Launches {
 public:
  using Range = HeapImage::Range;

  /// All but the last have `length` elements.
  Launches(const HeapImage& image, std::size_t elements, std::size_t length);

  [[nodiscard]] std::size_t count() const { return needs_.size(); }
  /// The positions of a launch's elements.
  [[nodiscard]] Range elements(std::size_t launch) const {
    return {launch * length_, std::min(elements_, (launch + 1) * length_)};
  }
  /// How many bytes of the upload must have arrived before the launch may run. The last needs all.
  [[nodiscard]] std::size_t needs(std::size_t launch) const { return needs_[launch]; }
  /// The parts of the image's written range that no later launch touches.
  [[nodiscard]] std::vector<Range> finished_by(std::size_t launch) const;

  /// Calls `action` for each part of the image in some bytes of the upload, with its offset in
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
    /// Where it ends, in the image and in the upload.
    std::size_t end;
    std::size_t sent_by;
  };

  void send_next(Range range);
  [[nodiscard]] std::size_t sent() const { return parts_.empty() ? 0 : parts_.back().sent_by; }

  const HeapImage& image_;
  const std::size_t elements_;
  const std::size_t length_;
  std::vector<Part> parts_;
  std::vector<std::size_t> needs_;
};

}  // namespace offload
