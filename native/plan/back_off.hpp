#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "device/units.hpp"
#include "offload/decision.hpp"

namespace offload {

/// Repeats a decision for the JVM that was costly to reach, until the JVM has run for long enough
/// that reaching it again is cheap by comparison.
class BackOff {
 public:
  void begin(Decision decision, std::size_t count, Nanos length) {
    decision_ = std::move(decision);
    count_ = count;
    left_ = length;
  }

  void note_cpu_time(Nanos time) { left_ -= time; }

  [[nodiscard]] Nanos left() const { return left_; }

  /// A much larger call is judged afresh.
  [[nodiscard]] std::optional<Decision> decision(std::size_t count) const {
    return left_ > Nanos::zero() && count / 2 <= count_ ? std::optional(decision_) : std::nullopt;
  }

 private:
  Decision decision_;
  std::size_t count_ = 0;
  Nanos left_{};
};

}  // namespace offload
