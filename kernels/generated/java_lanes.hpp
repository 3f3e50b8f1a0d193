// Several threads for each element, which share out the iterations of its inner loops. They are its
// lanes; native/compiler/analysis/ownership.hpp says when that is right. The pipeline has one more
// member, which sets `again` if it must run once more for further iterations:
//
//   run_in_lanes(inputs, countdown, position, lane, again, out)
#pragma once

#include "java_kernel.hpp"

/// Starts the body of a loop. If it were called, its variables would leave the registers.
#define JAVA_ITERATION [&](jint iteration) __attribute__((always_inline))

namespace java {

/// A thread takes some tenths of a second over these.
inline constexpr unsigned kMostOpenIterations = 1U << 24;

JAVA_FUNCTION unsigned lane_count(const Launch& launch) { return 1U << launch.lane_bits; }

JAVA_FUNCTION bool is_leader(const Work& work) { return work.lane == 0; }

/// The poll of a loop that might never end. The JVM may not get this far, if an iteration
/// of another lane throws. That lane may not get to its trap while this one runs: it can be waiting
/// for its warp to converge, or for room on the card. So this one gives up in the end.
JAVA_FUNCTION void heed_other_lanes(Work& work, int statements) {
  ++work.open_iterations;
  if (poll(work, statements)) {
    require(work, work.open_iterations < kMostOpenIterations, kLoopRunsOn);
  }
}

JAVA_FUNCTION bool stride_fits(jint trips, jint shift, jint stride) {
  const jlong steps = least(absolute(jlong(shift)) + wrapping(trips), 1LL << 31);
  return trips == 0 || steps * absolute(jlong(stride)) < 1LL << 31;
}

/// Runs `body` for those of a loop's iterations that are this lane's.
template <class Body>
JAVA_FUNCTION void spread_loop(Work& work, unsigned trips, jint shift, jint apart, Body body) {
  const int bits = apart != 0 ? work.launch.lane_bits : 0;
  unsigned next = (work.lane - wrapping(shift)) & ((1U << bits) - 1);
  if (next >= trips || (apart == 0 && work.lane != 0)) return;
  const unsigned open_outside = work.open_iterations;
  unsigned left = ((trips - next - 1) >> bits) + 1;
#pragma unroll 1
  do {
    unsigned strip = least(left, kLibraryStrip);
    left -= strip;
    poll(work, strip * kStatementsOfLaneIteration);
    for (; strip > 0; --strip, next += 1U << bits) {
      body(jint(next));
      work.open_iterations = open_outside;
    }
  } while (left > 0);
}

/// For code that is run anew for every `kAtOnce` iterations, each of which uses one array element
/// again and again. Those are held in registers until the code ends.
template <class T, int kAtOnce>
class Kept {
 public:
  template <class Body>
  JAVA_FUNCTION void spread_loop(const Work& work, unsigned trips, Body body) {
    most_trips_ = greatest(most_trips_, trips);
    const auto first = unsigned(first_iteration(work.lane));
    // With no branch between the iterations, their loads overlap.
    if (kAtOnce > 1 && all_written_ && first + (kAtOnce - 1) * kWarp < trips) {
#pragma unroll
      for (int nth = 0; nth < kAtOnce; ++nth) take(nth, true, first, body);
      return;
    }
    all_written_ = true;
#pragma unroll
    for (int nth = 0; nth < kAtOnce; ++nth) {
      if (first + nth * kWarp < trips) take(nth, false, first, body);
      all_written_ &= elements_[nth].address != nullptr;
    }
  }

  JAVA_FUNCTION T load(const T* address) const {
    return known_written_ || current_.address != nullptr ? current_.value : *address;
  }

  JAVA_FUNCTION void store(T* address, T value) {
    current_.value = value;
    if (!known_written_) current_.address = address;
  }

  /// Returns whether the lane has further iterations.
  template <Memory kMemory, class Thread>
  JAVA_FUNCTION bool put_back(const Thread& thread) const {
#pragma unroll
    for (const Element& held : elements_) {
      if (held.address != nullptr) write<kMemory>(thread, held.address, held.value);
    }
    return first_iteration(jlong(thread.lane) + lane_count(thread.launch)) < most_trips_;
  }

 private:
  struct Element {
    /// Null until it is written.
    T* address;
    T value;
  };

  /// A lane's iterations lie a warp apart, so that neighbouring lanes have neighbouring ones.
  static JAVA_FUNCTION jlong first_iteration(jlong lane) {
    return lane / kWarp * kWarp * kAtOnce + lane % kWarp;
  }

  template <class Body>
  JAVA_FUNCTION void take(int nth, bool known_written, unsigned first, Body body) {
    known_written_ = known_written;
    current_ = elements_[nth];
    body(jint(first + nth * kWarp));
    elements_[nth] = current_;
  }

  Element elements_[kAtOnce]{};
  Element current_{};
  /// Of the current element. The compiler knows it in each copy of the loop's body.
  bool known_written_ = false;
  bool all_written_ = false;
  unsigned most_trips_ = 0;
};

/// As OneThreadEach. All lanes of an element give it the same value, and the first takes that.
template <class Pipeline>
struct LanesEach {
  using Inputs = typename Pipeline::Inputs;
  using Element = typename Pipeline::Element;

  /// A tile is a block's worth of threads: up to a warp of lanes, for each of a few neighbouring
  /// elements. So a warp's accesses coalesce, and the elements share what they read in the cache.
  template <class Take>
  static JAVA_FUNCTION void in_any_order(const Inputs& in, Countdown& countdown, Take take) {
    const int width_bits = least(in.lane_bits, kWarpBits);
    const int across_bits = in.lane_bits - width_bits;
#pragma unroll 1
    for (jlong thread = thread_index();; thread += thread_count()) {
      const jlong tile = thread / kMostThreadsPerBlock;
      const unsigned within = thread % kMostThreadsPerBlock;
      const jlong top = (tile >> across_bits) * (kMostThreadsPerBlock >> width_bits);
      if (top >= in.count) return;
      const jlong position = top + (within >> width_bits);
      if (position >= in.count) continue;
      run(in, countdown, position,
          unsigned(tile) << width_bits | (within & ((1U << width_bits) - 1)), take);
    }
  }

  /// There must be no more lanes than a warp has.
  template <class Take>
  static JAVA_FUNCTION void in_order(const Inputs& in, Countdown& countdown, Take take) {
    along_stretch(in, [&](jlong position) { run(in, countdown, position, threadIdx.x, take); });
  }

 private:
  template <class Take>
  static JAVA_FUNCTION void run(const Inputs& in, Countdown& countdown, jlong position,
                                unsigned rank, Take take) {
    unsigned lane = rank & (lane_count(in) - 1);
    bool again = true;
#pragma unroll 1
    for (; again; lane += lane_count(in)) {
      countdown.poll(in, Pipeline::kStatements);
      again = false;
      Element value{};
      if (Pipeline::run_in_lanes(in, countdown, position, lane, again, value) && lane == 0) {
        take(position, value);
      }
    }
  }
};

}  // namespace java
