// The kernels around a pipeline's generated code, which is a class with these members:
//
//   Inputs    the kernel's argument, derived from Launch
//   Element   the type that reaches the terminal
//   run(inputs, position, out)          takes one element through the steps; false if it is dropped
//   combine(inputs, a, b, out)          a reduction's operator
//   put(inputs, position, value)        writes a prefix sum's result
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

JAVA_FUNCTION bool has_trapped(const Launch& launch) {
  return static_cast<volatile Status*>(launch.status)->trap != 0;
}

/// Neighbouring threads take neighbouring elements.
template <class Action>
JAVA_FUNCTION void interleaved(const Launch& launch, Action action) {
  unsigned done = 0;
#pragma unroll 1
  for (jlong position = thread_index(); position < launch.count; position += thread_count()) {
    if (++done % 1024 == 0 && has_trapped(launch)) return;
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
  for (jlong position = start; position < end; ++position) {
    if ((position - start) % 1024 == 1023 && has_trapped(launch)) return;
    action(position);
  }
}

/// Runs each element in one thread, and gives `take` the position and value of those that pass.
template <class Pipeline>
struct OneThreadEach {
  using Inputs = typename Pipeline::Inputs;
  using Element = typename Pipeline::Element;

  template <class Take>
  static JAVA_FUNCTION void in_any_order(const Inputs& in, Take take) {
    interleaved(in, [&](jlong position) { run(in, position, take); });
  }

  template <class Take>
  static JAVA_FUNCTION void in_order(const Inputs& in, Take take) {
    along_stretch(in, [&](jlong position) { run(in, position, take); });
  }

 private:
  template <class Take>
  static JAVA_FUNCTION void run(const Inputs& in, jlong position, Take take) {
    if (Element value{}; Pipeline::run(in, position, value)) take(position, value);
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

  static JAVA_FUNCTION void join(const typename Pipeline::Inputs&, Totals& all,
                                 const Totals& more) {
    if constexpr (kSum && kIsReal<T>) {
      // Knuth's two-sum gives the rounding error exactly.
      const double sum = all.value.real + more.value.real;
      const double part = sum - all.value.real;
      all.lost += (all.value.real - (sum - part)) + (more.value.real - part) + more.lost;
      all.value.real = sum;
    } else if constexpr (kSum) {
      all.value.whole = add(all.value.whole, more.value.whole);
    }
    if constexpr (kExtremes) {
      all.least = all.count == 0 ? more.least
                                 : number(least(value_of<T>(all.least), value_of<T>(more.least)));
      all.greatest = all.count == 0
                         ? more.greatest
                         : number(greatest(value_of<T>(all.greatest), value_of<T>(more.greatest)));
    }
    all.count += more.count;
  }
};

/// Applies the user's operator, in encounter order.
template <class Pipeline>
struct Reduction {
  using T = typename Pipeline::Element;

  static JAVA_FUNCTION void join(const typename Pipeline::Inputs& in, Totals& all,
                                 const Totals& more) {
    T value = value_of<T>(more.value);
    if (all.count != 0) Pipeline::combine(in, value_of<T>(all.value), value, value);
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
  Elements::in_any_order(in, [](jlong, auto) {});
}

template <class Elements>
JAVA_FUNCTION void to_array(const typename Elements::Inputs& in) {
  auto* output = reinterpret_cast<typename Elements::Element*>(in.output);
  Elements::in_any_order(in, [&](jlong position, auto value) { output[position] = value; });
}

template <class Elements, class Joiner>
JAVA_FUNCTION void total_in_any_order(const typename Elements::Inputs& in) {
  Totals all{};
  Elements::in_any_order(in, [&](jlong, auto value) { Joiner::join(in, all, totals_of(value)); });
  in.totals[thread_index()] = all;
}

template <class Elements, class Joiner>
JAVA_FUNCTION void total_in_order(const typename Elements::Inputs& in) {
  Totals all = thread_index() == 0 ? in.identity : Totals{};
  Elements::in_order(in, [&](jlong, auto value) { Joiner::join(in, all, totals_of(value)); });
  in.totals[thread_index()] = all;
}

/// For toArray after a filter.
template <class Elements>
JAVA_FUNCTION void collect(const typename Elements::Inputs& in) {
  auto* share = reinterpret_cast<typename Elements::Element*>(in.unpacked) + stretch_start(in);
  Totals all{};
  Elements::in_order(in, [&](jlong, auto value) { share[all.count++] = value; });
  in.totals[thread_index()] = all;
}

/// Joins this thread's kFanIn Totals onto `all`. With `kLeavePrefixes`, each is replaced by all
/// that comes before it.
template <class Joiner, bool kLeavePrefixes, class Inputs>
JAVA_FUNCTION Totals join_children(const Inputs& in, Totals all) {
  const jlong start = thread_index() * kFanIn;
#pragma unroll 1
  for (jlong index = start; index < least(start + kFanIn, in.totals_count); ++index) {
    const Totals child = in.totals[index];
    if (kLeavePrefixes) in.totals[index] = all;
    if (child.count != 0) Joiner::join(in, all, child);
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
  for (jlong index = in.totals[thread].count; index < next.count; ++index) {
    reinterpret_cast<T*>(in.output)[index] = *share++;
  }
}

/// The last pass of a prefix sum.
template <class Pipeline>
JAVA_FUNCTION void write_prefixes(const typename Pipeline::Inputs& in) {
  if (has_trapped(in)) return;
  Totals all = in.totals[thread_index()];
  OneThreadEach<Pipeline>::in_order(in, [&](jlong position, auto value) {
    Reduction<Pipeline>::join(in, all, totals_of(value));
    Pipeline::put(in, position, value_of<typename Pipeline::Element>(all.value));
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
