#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/prelude/host_abi.hpp"

namespace offload::test {

/// Matches the threads of one block at their barriers, votes and shuffles, by the rules of compute
/// capability 7.0 and later. A thread that has exited counts in no mask and at no barrier. Threads
/// go by their linear index in the block.
///
/// What CUDA leaves undefined is a fault here, or else gives kPoison. __activemask() waits until
/// no lane of its warp can run, and gives those that ask in the same line.
class Rendezvous {
 public:
  /// A shuffle's result from a lane that takes no part. It is a NaN as a float and as a double.
  static constexpr offload_host::Bits kPoison = 0x7FF5A5A5'7FF5A5A5;

  explicit Rendezvous(unsigned threads);

  void begin_block();
  void arrive(unsigned thread, const offload_host::Request& request);
  void exit(unsigned thread) {
    Warp& warp = warps_[thread / offload_host::kWarpSize];
    warp.live &= ~(1U << thread % offload_host::kWarpSize);
    --live_;
    if (warp.waiting != 0 || at_barrier_ != 0) settle_without(thread);
  }

  /// A thread whose wait is over. The latest come first, so that a warp runs far ahead of others.
  std::optional<unsigned> take_released() {
    if (released_.empty()) return std::nullopt;
    const unsigned thread = released_.back();
    released_.pop_back();
    return thread;
  }

  [[nodiscard]] offload_host::Bits result(unsigned thread) const { return results_[thread]; }
  [[nodiscard]] bool all_exited() const { return live_ == 0; }
  /// The rule that the kernel has broken, or nothing.
  [[nodiscard]] std::string_view fault() const { return fault_; }

 private:
  struct Warp {
    unsigned live;
    unsigned waiting;
    unsigned asking_active_mask;
    /// Lanes leave in rising and falling order by turns, so that no order can be relied on.
    bool rising;
  };

  void settle_without(unsigned thread);
  void settle_barrier();
  void settle_mask(unsigned thread);
  void settle_active_mask(unsigned warp);
  [[nodiscard]] offload_host::Bits outcome(unsigned thread, unsigned members, unsigned votes) const;
  void release(unsigned warp, unsigned lanes);

  std::vector<Warp> warps_;
  std::vector<offload_host::Request> requests_;
  std::vector<offload_host::Bits> results_;
  std::vector<unsigned> released_;
  unsigned live_ = 0;
  unsigned at_barrier_ = 0;
  bool warps_rising_ = false;
  std::string_view fault_;
};

}  // namespace offload::test
