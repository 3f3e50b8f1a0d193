// The first element that passes all steps. Threads take tiles of the range in its order, and none
// begins what lies behind an element that has been found.
#pragma once

#include "java_kernel.hpp"

namespace java {

/// Keeps the Totals with the least position.
template <class Pipeline>
struct Earliest {
  static constexpr int kStatements = 0;

  static JAVA_FUNCTION void join(const typename Pipeline::Inputs&, Countdown&, Totals& all,
                                 const Totals& more) {
    if (all.count == 0 || more.least.whole < all.least.whole) all = more;
  }
};

JAVA_FUNCTION bool lies_behind_a_find(const Launch& launch, jlong position) {
  return position >= launch.count - jlong(static_cast<volatile Status*>(launch.status)->from_find);
}

/// A thread leaves what it has found in the output, and its own index as the value of its Totals.
template <class Pipeline>
JAVA_FUNCTION void search(const typename Pipeline::Inputs& in) {
  constexpr int kElementsBetweenLooks = 8;
  // Each lane has its own cursor, so no thread waits for another. Those of a warp mostly move
  // together, and so get neighbouring elements.
  const unsigned lane = threadIdx.x % kWarp;
  const int rounds = int(least(in.count / thread_count() / 16 + 1, 64LL));
  Countdown countdown;
  in.totals[thread_index()] = {};
#pragma unroll 1
  while (true) {
    jlong position = jlong(atomicAdd(&in.status->tiles[lane], 1ULL)) * rounds * kWarp + lane;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round, position += kWarp) {
      if (position >= in.count) return;
      if (round % kElementsBetweenLooks == 0 && lies_behind_a_find(in, position)) return;
      countdown.poll(in, Pipeline::kStatements);
      typename Pipeline::Element value{};
      if (!Pipeline::run(in, countdown, position, value)) continue;
      atomicMax(&in.status->from_find, wrapping(in.count - position));
      reinterpret_cast<typename Pipeline::Element*>(in.output)[thread_index()] = value;
      in.totals[thread_index()] = {1, number(thread_index()), number(position), {}, 0};
      return;
    }
  }
}

}  // namespace java
