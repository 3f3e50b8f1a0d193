// How much room a kernel gets for the objects that it gives to the JVM. Only running it tells.
#pragma once

#include <cstddef>
#include <optional>

#include "device/units.hpp"

namespace offload {

/// What a kernel's earlier calls have shown.
class ResultRoom {
 public:
  /// For a call of `count` elements. It may be over tuning::kMostResultRoom.
  [[nodiscard]] std::size_t bytes(std::size_t count) const;
  /// What such a call is likely to use of that.
  [[nodiscard]] std::size_t expected_bytes(std::size_t count) const;
  /// The elements that a thread puts into one container, in a pipeline that has those.
  [[nodiscard]] std::size_t stretch(std::size_t count) const;
  [[nodiscard]] bool is_measured() const { return bytes_per_element_.has_value(); }

  void record_use(std::size_t count, std::size_t used);
  /// The same, in a pipeline with containers. They become fewer while that spares the host more
  /// than the whole kernel has taken.
  void record_containers(std::size_t count, std::size_t used, Nanos kernel);
  /// `wanted` is what the threads had asked for when they stopped.
  void record_overflow(std::size_t count, std::size_t wanted, bool has_containers);

 private:
  std::optional<double> bytes_per_element_;
  std::size_t stretch_factor_ = 1;
  /// As that, but it leaves tuning::kFewestStretches.
  std::size_t thinning_ = 1;
  /// For each element, before it was last doubled, if no call has been run since.
  std::optional<double> bytes_before_thinning_;
  bool is_thinning_in_vain_ = false;
};

}  // namespace offload
