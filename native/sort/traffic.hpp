#pragma once

#include <atomic>

#include "device/device.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {

/// Counts the calls in flight, which never wait for each other. A calibration sort slips into a gap
/// between them, so that neither distorts the other, and they need no second block from the pools.
class Traffic : Immovable {
 public:
  class Call : Immovable {
   public:
    /// Lets a calibration sort end first, which takes milliseconds at most.
    explicit Call(Traffic& traffic)
        : traffic_(traffic), number_(++traffic.started_), first_(traffic.calls_++ == 0) {
      for (SpinWait wait; traffic.calibrating_;) wait.pause();
    }
    ~Call() { --traffic_.calls_; }

    /// Whether it has had the link to itself so far.
    [[nodiscard]] bool alone() const { return first_ && traffic_.started_ == number_; }

   private:
    Traffic& traffic_;
    const unsigned number_;
    const bool first_;
  };

  /// For one thread at a time. It holds new calls back only if it found none in flight.
  class Gap : Immovable {
   public:
    explicit Gap(Traffic& traffic) : traffic_(traffic) {
      traffic.calibrating_ = true;
      if (traffic.calls_ > 0) traffic.calibrating_ = false;
    }
    ~Gap() { traffic_.calibrating_ = false; }

    [[nodiscard]] bool found() const { return traffic_.calibrating_; }

   private:
    Traffic& traffic_;
  };

  [[nodiscard]] unsigned calls() const { return calls_; }

 private:
  std::atomic<unsigned> started_;
  std::atomic<unsigned> calls_;
  std::atomic<bool> calibrating_;
};

}  // namespace offload
