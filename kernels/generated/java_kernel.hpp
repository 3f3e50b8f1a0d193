// The kernels around a pipeline's generated code, which is a class with these members:
//
//   Inputs        the kernel's argument, derived from Launch
//   Element       the type that reaches the terminal
//   kStatements   what an element does that the code's own polls do not count
//   run(inputs, countdown, position, out)     takes an element through the steps; false if dropped
//   combine(inputs, countdown, a, b, out)     a reduction's operator
//   put(inputs, countdown, position, value)   writes a prefix sum's result
//
// Elements never wait for each other, so a thread that traps can simply end. A reduction leaves
// Totals for each thread, and further launches fold those.
#pragma once

#include "java_arena.hpp"

// Cards before Volta lack it. A thread there may work on its own copy of the inputs.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#undef __grid_constant__
#define __grid_constant__
#endif

namespace java {

/// Neighbouring threads take neighbouring elements.
template <class Action>
JAVA_FUNCTION void interleaved(const Launch& launch, Action action) {
#pragma unroll 1
  for (jlong position = thread_index(); position < launch.count; position += thread_count()) {
    action(position);
  }
}

/// Where the order matters, the lanes of a worker take one stretch together.
JAVA_FUNCTION jlong stretch_length(const Launch& launch) {
  const jlong workers = thread_count() >> launch.lane_bits;
  return (launch.count + workers - 1) / workers;
}

JAVA_FUNCTION jlong stretch_start(const Launch& launch) {
  return (thread_index() >> launch.lane_bits) * stretch_length(launch);
}

template <class Action>
JAVA_FUNCTION void along_stretch(const Launch& launch, Action action) {
  const jlong start = stretch_start(launch);
  const jlong end = least(start + stretch_length(launch), launch.count);
#pragma unroll 1
  for (jlong position = start; position < end; ++position) action(position);
}

/// Runs each element in one thread, and gives `take` the position and value of those that pass.
template <class Pipeline>
struct OneThreadEach {
  using Inputs = typename Pipeline::Inputs;
  using Element = typename Pipeline::Element;

  template <class Take>
  static JAVA_FUNCTION void in_any_order(const Inputs& in, Countdown& countdown, Take take) {
    interleaved(in, [&](jlong position) { run(in, countdown, position, take); });
  }

  template <class Take>
  static JAVA_FUNCTION void in_order(const Inputs& in, Countdown& countdown, Take take) {
    along_stretch(in, [&](jlong position) { run(in, countdown, position, take); });
  }

 private:
  template <class Take>
  static JAVA_FUNCTION void run(const Inputs& in, Countdown& countdown, jlong position, Take take) {
    countdown.poll(in, Pipeline::kStatements);
    if (Element value{}; Pipeline::run(in, countdown, position, value)) take(position, value);
  }
};

template <class T>
JAVA_FUNCTION Totals::Number number(T value) {
  Totals::Number held;
  if constexpr (kIsReal<T>) {
    held.real = value;
  } else {
    held.whole = value;
  }
  return held;
}

template <class T>
JAVA_FUNCTION T value_of(Totals::Number held) {
  return kIsReal<T> ? T(held.real) : T(held.whole);
}

/// Counts, and if asked sums and finds the extremes. The order makes no difference to speak of.
template <class Pipeline, bool kSum, bool kExtremes>
struct Statistics {
  using T = typename Pipeline::Element;
  static constexpr int kStatements = 0;

  static JAVA_FUNCTION void join(const typename Pipeline::Inputs&, Countdown&, Totals& all,
                                 const Totals& more) {
    if constexpr (kSum) add_sum(all, more);
    if constexpr (kExtremes) add_extremes(all, more);
    all.count += more.count;
  }

 private:
  static JAVA_FUNCTION void add_sum(Totals& all, const Totals& more) {
    if constexpr (kIsReal<T>) {
      // Knuth's two-sum gives the rounding error exactly.
      const double sum = all.value.real + more.value.real;
      const double part = sum - all.value.real;
      all.lost += (all.value.real - (sum - part)) + (more.value.real - part) + more.lost;
      all.value.real = sum;
    } else {
      all.value.whole = add(all.value.whole, more.value.whole);
    }
  }

  static JAVA_FUNCTION void add_extremes(Totals& all, const Totals& more) {
    all.least = all.count == 0 ? more.least
                               : number(least(value_of<T>(all.least), value_of<T>(more.least)));
    all.greatest = all.count == 0
                       ? more.greatest
                       : number(greatest(value_of<T>(all.greatest), value_of<T>(more.greatest)));
  }
};

/// Applies the user's operator, in encounter order.
template <class Pipeline>
struct Reduction {
  using T = typename Pipeline::Element;
  static constexpr int kStatements = Pipeline::kStatements;

  static JAVA_FUNCTION void join(const typename Pipeline::Inputs& in, Countdown& countdown,
                                 Totals& all, const Totals& more) {
    T value = value_of<T>(more.value);
    if (all.count != 0) Pipeline::combine(in, countdown, value_of<T>(all.value), value, value);
    all.value = number(value);
    all.count += more.count;
  }
};

template <class T>
JAVA_FUNCTION Totals totals_of(T value) {
  return {1, number(value), number(value), number(value), 0};
}

// The first passes. `Elements` is OneThreadEach or LanesEach.

template <class Elements>
JAVA_FUNCTION void for_each(const typename Elements::Inputs& in) {
  Countdown countdown;
  Elements::in_any_order(in, countdown, [](jlong, auto) {});
}

template <class Elements>
JAVA_FUNCTION void to_array(const typename Elements::Inputs& in) {
  auto* output = reinterpret_cast<typename Elements::Element*>(in.output);
  Countdown countdown;
  Elements::in_any_order(in, countdown,
                         [&](jlong position, auto value) { output[position] = value; });
}

template <class Elements, class Joiner>
JAVA_FUNCTION void total_in_any_order(const typename Elements::Inputs& in) {
  Totals all{};
  Countdown countdown;
  Elements::in_any_order(in, countdown, [&](jlong, auto value) {
    Joiner::join(in, countdown, all, totals_of(value));
  });
  in.totals[thread_index()] = all;
}

template <class Elements, class Joiner>
JAVA_FUNCTION void total_in_order(const typename Elements::Inputs& in) {
  Totals all = thread_index() == 0 ? in.identity : Totals{};
  Countdown countdown;
  Elements::in_order(in, countdown, [&](jlong, auto value) {
    Joiner::join(in, countdown, all, totals_of(value));
  });
  in.totals[thread_index()] = all;
}

/// For toArray after a filter.
template <class Elements>
JAVA_FUNCTION void collect(const typename Elements::Inputs& in) {
  auto* share = reinterpret_cast<typename Elements::Element*>(in.unpacked) + stretch_start(in);
  Totals all{};
  Countdown countdown;
  Elements::in_order(in, countdown, [&](jlong, auto value) { share[all.count++] = value; });
  in.totals[thread_index()] = all;
}

/// Joins this thread's kFanIn Totals onto `all`. With `kLeavePrefixes`, each is replaced by all
/// that comes before it.
template <class Joiner, bool kLeavePrefixes, class Inputs>
JAVA_FUNCTION Totals join_children(const Inputs& in, Totals all) {
  const jlong start = thread_index() * kFanIn;
  Countdown countdown;
#pragma unroll 1
  for (jlong index = start; index < least(start + kFanIn, in.totals_count); ++index) {
    const Totals child = in.totals[index];
    if (kLeavePrefixes) in.totals[index] = all;
    countdown.poll(in, Joiner::kStatements);
    if (child.count != 0) Joiner::join(in, countdown, all, child);
  }
  return all;
}

JAVA_FUNCTION bool has_children(const Launch& launch) {
  return thread_index() * kFanIn < launch.totals_count && !has_trapped(launch);
}

/// One step up the tree.
template <class Joiner, class Inputs>
JAVA_FUNCTION void fold(const Inputs& in) {
  if (has_children(in)) in.parents[thread_index()] = join_children<Joiner, false>(in, {});
}

/// One step down the tree. The top level has no parents.
template <class Joiner, class Inputs>
JAVA_FUNCTION void spread(const Inputs& in) {
  if (!has_children(in)) return;
  join_children<Joiner, true>(in, in.parents == nullptr ? Totals{} : in.parents[thread_index()]);
}

/// The last pass of toArray after a filter.
template <class Pipeline>
JAVA_FUNCTION void close_gaps(const typename Pipeline::Inputs& in) {
  using T = typename Pipeline::Element;
  if (has_trapped(in)) return;
  const jlong thread = thread_index();
  const Totals& next = thread + 1 < thread_count() ? in.totals[thread + 1] : in.status->totals;
  const T* share = reinterpret_cast<T*>(in.unpacked) + stretch_start(in);
  const jlong start = in.totals[thread].count;
  T* output = reinterpret_cast<T*>(in.output) + start;
  in_strips(in, unsigned(next.count - start),
            [&](unsigned index) { output[index] = share[index]; });
}

/// The last pass of a prefix sum.
template <class Pipeline>
JAVA_FUNCTION void write_prefixes(const typename Pipeline::Inputs& in) {
  if (has_trapped(in)) return;
  Totals all = in.totals[thread_index()];
  Countdown countdown;
  OneThreadEach<Pipeline>::in_order(in, countdown, [&](jlong position, auto value) {
    Reduction<Pipeline>::join(in, countdown, all, totals_of(value));
    Pipeline::put(in, countdown, position, value_of<typename Pipeline::Element>(all.value));
  });
}

/// Turns the flag bytes into bits. A thread takes four groups of 16, each next to its neighbour's.
template <int kGranule>
JAVA_FUNCTION void pack(const Launch& launch) {
  struct alignas(16) Group {
    unsigned long long low, high;
  };
  // The product gathers each byte's low bit in the top byte.
  const auto gather = [](unsigned long long flags) { return flags * 0x0102040810204080ULL >> 56; };
  const auto* groups = reinterpret_cast<const Group*>(
      launch.flags_origin + reinterpret_cast<unsigned long long>(launch.written) / kGranule);
  for (unsigned nth = 0; nth < 4; ++nth) {
    const unsigned long long index = (4ULL * blockIdx.x + nth) * blockDim.x + threadIdx.x;
    const unsigned long long offset = index * sizeof(Group) * kGranule;
    if (offset >= launch.written_bytes) return;
    const Group group = groups[index];
    const auto bits = static_cast<unsigned short>(gather(group.low) | gather(group.high) << 8);
    launch.written_bits[index] = bits;
    Chunk& chunk = launch.written_chunks[offset / kChunkBytes];
    if (bits != 0) chunk.written = true;
    if (bits != 0xFFFF) chunk.has_gaps = true;
  }
}

}  // namespace java
