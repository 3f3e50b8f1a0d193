#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "heap/heap_image.hpp"
#include "transfer/stretches.hpp"

namespace offload {

/// A call's elements in launches, and the order in which its image is sent so that each can start
/// early: first all that has no affine access, then what each launch adds of every other array.
class Launches {
 public:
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

  /// The parts of the image, in the order in which they are sent.
  [[nodiscard]] const Stretches& sent() const { return sent_; }

 private:
  const HeapImage& image_;
  const std::size_t elements_;
  const std::size_t length_;
  Stretches sent_;
  std::vector<std::size_t> needs_;
};

}  // namespace offload
