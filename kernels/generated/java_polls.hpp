// A thread ends soon after `Status::trap` is set, by another thread or by the host. To read that
// word takes a trip to the card's cache, so a thread counts its work, and seldom looks.
#pragma once

#include "java_rules.hpp"
#include "launch_block.hpp"

namespace java {

[[noreturn]] JAVA_FUNCTION void end_thread() {
#ifdef __CUDA_ARCH__
  asm volatile("exit;");
  __builtin_unreachable();
#else
  offload_exit_thread();
#endif
}

JAVA_FUNCTION bool has_trapped(const Launch& launch) {
  return static_cast<volatile Status*>(launch.status)->trap != 0;
}

/// A thread has one for all its elements.
class Countdown {
 public:
  /// Counts work, and ends the thread if it is time to look and the word is set. Returns whether it
  /// looked.
  JAVA_FUNCTION bool poll(const Launch& launch, int statements) {
    left_ -= statements;
    if (__builtin_expect(left_ >= 0, 1)) return false;
    if (has_trapped(launch)) end_thread();
    left_ = kStatementsBetweenLooks;
    return true;
  }

  /// See java_put_off.hpp.
  bool may_put_off = false;
  bool was_put_off = false;

 private:
  /// The first look comes early, since millions of threads may be yet to start.
  int left_ = 1024;
};

/// How many of a counted loop's iterations, up to `most`, are sure to run next. It is 0 only if the
/// loop has ended. The counter may wrap after the last of them.
template <class T>
JAVA_FUNCTION jint strip_length(T counter, T bound, T step, bool descends, bool inclusive,
                                unsigned most) {
  const T low = descends ? bound : counter;
  const T high = descends ? counter : bound;
  if (inclusive ? low > high : low >= high) return 0;
  if (descends ? step >= 0 : step <= 0) return 1;
  const auto further =
      (wrapping(high) - wrapping(low) - !inclusive) / (descends ? -wrapping(step) : wrapping(step));
  return further < most ? jint(further + 1) : most;
}

/// The library's loops over an array. A short one never looks, so its caller must count it.
template <class Body>
JAVA_FUNCTION void in_strips(const Launch& launch, unsigned trips, Body body) {
  unsigned done = 0;
#pragma unroll 1
  while (true) {
    // The first test lets a constant count fold, and so a local array stay in registers.
    const bool is_last = trips <= kLibraryStrip || trips - done <= kLibraryStrip;
    for (const unsigned end = is_last ? trips : done + kLibraryStrip; done < end; ++done)
      body(done);
    if (is_last) return;
    if (has_trapped(launch)) end_thread();
  }
}

}  // namespace java
