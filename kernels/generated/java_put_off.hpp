// Most searches end at once, and a few go on for long, as in trial division. A warp would wait for
// those few at every element. So they are dropped, and run again later, side by side.
#pragma once

#include "java_kernel.hpp"

namespace java {

/// Only after a search's first strip, so that little is run twice.
JAVA_FUNCTION bool put_off(Work& work) {
  Countdown& thread = work.countdown;
  if (!thread.may_put_off) return false;
  thread.may_put_off = false;
  thread.was_put_off = bit_count(jint(__activemask())) <= kWarp / 4;
  return thread.was_put_off;
}

/// As OneThreadEach, for elements that have no effects.
template <class Pipeline>
struct LongOnesLater {
  using Inputs = typename Pipeline::Inputs;
  using Element = typename Pipeline::Element;

  template <class Take>
  static JAVA_FUNCTION void in_any_order(const Inputs& in, Countdown& countdown, Take take) {
    const jlong threads = thread_count();
#pragma unroll 1
    for (jlong first = 0; first * threads < in.count; first += kBits<jlong>) {
      const int rounds = int(least((in.count - 1) / threads + 1 - first, jlong(kBits<jlong>)));
      jlong waiting = 0;
      // Once over the rounds, and then over those that are waiting. The code is there only once.
#pragma unroll 1
      for (int step = 0; step < rounds || waiting != 0; ++step) {
        const int round = step < rounds ? step : trailing_zeros(waiting);
        // A warp's threads swap places, so that none gets, say, only even numbers.
        const jlong position = (first + round) * threads + (thread_index() ^ round % kWarp);
        countdown.poll(in, Pipeline::kStatements);
        countdown.may_put_off = step < rounds && rounds > 1;
        countdown.was_put_off = false;
        if (Element value{}; position < in.count && Pipeline::run(in, countdown, position, value))
          take(position, value);
        if (step >= rounds || countdown.was_put_off) waiting ^= shl(1LL, round);
      }
    }
  }
};

}  // namespace java
