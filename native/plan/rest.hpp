#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "device/units.hpp"
#include "offload/decision.hpp"

namespace offload {

/// Repeats a decision for the JVM that was costly to reach, until the JVM has run for long enough
/// that reaching it again is cheap by comparison. Thread-safe.
class Rest {
 public:
  void begin(Decision decision, std::size_t count, Nanos length) {
    const std::scoped_lock lock(mutex_);
    decision_ = std::move(decision);
    count_ = count;
    left_ = length;
  }

  void note_cpu_time(Nanos time) {
    const std::scoped_lock lock(mutex_);
    left_ -= time;
  }

  /// A much larger call is judged afresh.
  [[nodiscard]] std::optional<Decision> decision(std::size_t count) const {
    const std::scoped_lock lock(mutex_);
    return left_ > Nanos::zero() && count / 2 <= count_ ? std::optional(decision_) : std::nullopt;
  }

 private:
  mutable std::mutex mutex_;
  Decision decision_;
  std::size_t count_ = 0;
  Nanos left_{};
};

}  // namespace offload
