#include "support/host_rendezvous.hpp"

#include <algorithm>
#include <bit>

namespace offload::test {
namespace {

using offload_host::Bits;
using offload_host::kWarpSize;
using offload_host::Operation;
using offload_host::Request;

constexpr std::string_view kMismatch = "threads met at different operations";

bool is_barrier(Operation operation) { return operation <= Operation::kBarrierOr; }
bool has_lane(unsigned lanes, unsigned lane) { return (lanes >> lane & 1U) != 0; }

template <class Action>
void for_each_lane(unsigned lanes, Action action) {
  for (; lanes != 0; lanes &= lanes - 1) action(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// As PTX defines shfl.sync: a lane that points outside its segment reads itself, except that xor
/// reaches earlier segments.
unsigned source_lane(const Request& shuffle, unsigned lane) {
  const unsigned selector = shuffle.selector % kWarpSize;
  const unsigned first = lane & ~(shuffle.width - 1);
  const unsigned end = first + shuffle.width;
  switch (shuffle.operation) {
    case Operation::kShuffleUp:
      return lane >= first + selector ? lane - selector : lane;
    case Operation::kShuffleDown:
      return lane + selector < end ? lane + selector : lane;
    case Operation::kShuffleXor:
      return (lane ^ selector) < end ? lane ^ selector : lane;
    default:
      return first + selector % shuffle.width;
  }
}

}  // namespace

Rendezvous::Rendezvous(unsigned threads)
    : warps_((threads + kWarpSize - 1) / kWarpSize), requests_(threads), results_(threads) {}

void Rendezvous::begin_block() {
  live_ = static_cast<unsigned>(requests_.size());
  for (Warp& warp : warps_) warp.live = ~0U;
  warps_.back().live >>= warps_.size() * kWarpSize - live_;
}

void Rendezvous::arrive(unsigned thread, const Request& request) {
  const unsigned lane = thread % kWarpSize;
  Warp& warp = warps_[thread / kWarpSize];
  requests_[thread] = request;
  warp.waiting |= 1U << lane;
  if (is_barrier(request.operation)) {
    ++at_barrier_;
    settle_barrier();
  } else if (request.operation == Operation::kActiveMask) {
    warp.asking_active_mask |= 1U << lane;
  } else if (!has_lane(request.mask, lane)) {
    fault_ = "a mask lacks the calling thread";
  } else if (!std::has_single_bit(request.width) || request.width > kWarpSize) {
    fault_ = "a shuffle's width is not a power of two up to 32";
  } else {
    settle_mask(thread);
  }
  settle_active_mask(thread / kWarpSize);
}

void Rendezvous::settle_without(unsigned thread) {
  const unsigned warp = thread / kWarpSize;
  for_each_lane(warps_[warp].waiting, [&](unsigned lane) {
    const unsigned other = warp * kWarpSize + lane;
    if (has_lane(warps_[warp].waiting, lane) &&
        has_lane(requests_[other].mask, thread % kWarpSize)) {
      settle_mask(other);
    }
  });
  settle_active_mask(warp);
  settle_barrier();
}

void Rendezvous::settle_barrier() {
  if (at_barrier_ == 0 || at_barrier_ < live_) return;
  std::optional<Operation> operation;
  Bits votes = 0;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    for_each_lane(warps_[warp].live, [&](unsigned lane) {
      const Request& request = requests_[warp * kWarpSize + lane];
      if (operation && operation != request.operation) fault_ = kMismatch;
      operation = request.operation;
      votes += request.value;
    });
  }
  std::ranges::fill(results_, operation == Operation::kBarrierAnd  ? Bits{votes == live_}
                              : operation == Operation::kBarrierOr ? Bits{votes != 0}
                                                                   : votes);
  at_barrier_ = 0;
  warps_rising_ = !warps_rising_;
  const auto count = static_cast<unsigned>(warps_.size());
  for (unsigned nth = 0; nth < count; ++nth) {
    const unsigned warp = warps_rising_ ? nth : count - 1 - nth;
    release(warp, warps_[warp].live);
  }
}

void Rendezvous::settle_mask(unsigned thread) {
  const unsigned warp = thread / kWarpSize;
  const Request& own = requests_[thread];
  const unsigned members = own.mask & warps_[warp].live;
  if ((members & ~warps_[warp].waiting) != 0) return;
  bool all_here = true;
  unsigned votes = 0;
  for_each_lane(members, [&](unsigned lane) {
    const Request& other = requests_[warp * kWarpSize + lane];
    // A lane that waits with another mask may yet come to this one.
    if (other.mask != own.mask) {
      all_here = false;
    } else if (other.operation != own.operation || other.value_bytes != own.value_bytes) {
      fault_ = kMismatch;
    }
    if (other.value != 0) votes |= 1U << lane;
  });
  if (!all_here) return;
  for_each_lane(members, [&](unsigned lane) {
    results_[warp * kWarpSize + lane] = outcome(warp * kWarpSize + lane, members, votes);
  });
  release(warp, members);
}

Bits Rendezvous::outcome(unsigned thread, unsigned members, unsigned votes) const {
  const Request& request = requests_[thread];
  switch (request.operation) {
    case Operation::kSyncWarp:
    case Operation::kBallot:
      return votes;
    case Operation::kAny:
      return Bits{votes != 0};
    case Operation::kAll:
      return Bits{votes == members};
    default:
      const unsigned lane = thread % kWarpSize;
      const unsigned source = source_lane(request, lane);
      return has_lane(members, source) ? requests_[thread - lane + source].value : kPoison;
  }
}

void Rendezvous::settle_active_mask(unsigned warp) {
  Warp& state = warps_[warp];
  if (state.asking_active_mask == 0 || state.waiting != state.live) return;
  const auto line = [&](unsigned lane) { return requests_[warp * kWarpSize + lane].value; };
  const Bits chosen = line(static_cast<unsigned>(std::countr_zero(state.asking_active_mask)));
  unsigned active = 0;
  for_each_lane(state.asking_active_mask, [&](unsigned lane) {
    if (line(lane) == chosen) active |= 1U << lane;
  });
  for_each_lane(active, [&](unsigned lane) { results_[warp * kWarpSize + lane] = active; });
  state.asking_active_mask &= ~active;
  release(warp, active);
}

void Rendezvous::release(unsigned warp, unsigned lanes) {
  Warp& state = warps_[warp];
  state.waiting &= ~lanes;
  for_each_lane(lanes, [&](unsigned lane) { released_.push_back(warp * kWarpSize + lane); });
  state.rising = !state.rising;
  if (state.rising) std::reverse(released_.end() - std::popcount(lanes), released_.end());
}

}  // namespace offload::test
