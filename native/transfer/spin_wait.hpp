#pragma once

#include <thread>

#include "device/units.hpp"
#include "transfer/host_cpu.hpp"

namespace offload {

/// Paces a polling loop. Most waits last microseconds, less than a sleep and a wake-up would
/// cost; the longer one gets, the more of the core it leaves to others.
class SpinWait {
 public:
  void pause() {
    const auto now = Clock::now();
    if (since_ == Clock::time_point()) since_ = now;
    waited_ = now - since_;
    if (waited_ < std::chrono::microseconds(50)) {
      for (int i = 0; i < 8; ++i) spin_pause();
    } else if (waited_ < std::chrono::milliseconds(10)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  void reset() { *this = {}; }
  [[nodiscard]] Clock::duration waited() const { return waited_; }

 private:
  Clock::time_point since_;
  Clock::duration waited_{};
};

/// `step` does some work if there is any, and returns whether there was.
template <class Condition, class Step>
void poll_until(const Condition& condition, const Step& step) {
  for (SpinWait wait; !condition();) {
    if (step()) {
      wait.reset();
    } else {
      wait.pause();
    }
  }
}

}  // namespace offload
