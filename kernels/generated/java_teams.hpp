// An element's lanes in one warp are a team. They work out the terms of a reduction side by side,
// and then each of them adds all the terms, in Java's order.
#pragma once

#include "java_lanes.hpp"

namespace java {

// Before Volta, a warp's threads cannot wait for some of each other. A team then has one lane.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
inline constexpr bool kHasTeams = false;
#else
inline constexpr bool kHasTeams = true;
#endif

struct Team {
  JAVA_FUNCTION explicit Team(const Launch& launch)
      : size(kHasTeams ? 1U << least(launch.lane_bits, kWarpBits) : 1),
        rank(threadIdx.x & (size - 1)),
        leader(threadIdx.x % kWarp - rank),
        mask(~0U >> (kWarp - size) << leader) {}

  /// Orders the lanes' accesses to memory. If one has trapped, the others end too, since their
  /// values could differ from here on, and they might then wait for each other at different places.
  JAVA_FUNCTION void meet(Work& work) const {
    settle(work);
    if constexpr (kHasTeams) {
      __syncwarp(mask);
      if (__ballot_sync(mask, true) != mask) end_thread();
    }
  }

  unsigned size;
  unsigned rank;
  /// Its place in the warp.
  unsigned leader;
  unsigned mask;
};

JAVA_FUNCTION bool is_leader(const Work& work) { return work.lane == 0; }

template <class T>
JAVA_FUNCTION T broadcast(Work& work, T value) {
  const Team team(work.launch);
  team.meet(work);
  return __shfl_sync(team.mask, value, team.leader);
}

#define JAVA_OPERATOR(name)                       \
  struct by_##name {                              \
    template <class T>                            \
    static JAVA_FUNCTION T apply(T all, T term) { \
      return name(all, term);                     \
    }                                             \
  };
JAVA_OPERATOR(add)
JAVA_OPERATOR(sub)
JAVA_OPERATOR(mul)
JAVA_OPERATOR(least)
JAVA_OPERATOR(greatest)
JAVA_OPERATOR(bit_and)
JAVA_OPERATOR(bit_or)
JAVA_OPERATOR(bit_xor)
#undef JAVA_OPERATOR

template <class T, class Operator, int kAtOnce>
struct Accumulator {
  struct Term {
    T value;
    bool offered;
  };

  JAVA_FUNCTION void offer(T term) { latest = {term, true}; }

  JAVA_FUNCTION void set_aside(int nth) {
    aside[nth] = latest;
    latest.offered = false;
  }

  JAVA_FUNCTION void add_terms(const Team& team, int nth) {
    const Term own = aside[nth];
    if constexpr (kHasTeams) {
      unsigned offers = __ballot_sync(team.mask, own.offered);
      if (offers == ~0U) {
#pragma unroll
        for (int from = 0; from < kWarp; ++from) add_term(__shfl_sync(~0U, own.value, from));
      } else if (offers == team.mask) {
#pragma unroll 4
        for (unsigned from = 0; from < team.size; ++from) {
          add_term(__shfl_sync(team.mask, own.value, team.leader + from));
        }
      } else {
#pragma unroll 1
        for (; offers != 0; offers &= offers - 1) {
          add_term(__shfl_sync(team.mask, own.value, trailing_zeros(jint(offers))));
        }
      }
    } else if (own.offered) {
      add_term(own.value);
    }
  }

  JAVA_FUNCTION void add_term(T term) { total = Operator::apply(total, term); }

  T total;
  Term latest;
  Term aside[kAtOnce];
};

/// A lane runs `kAtOnce` iterations before any term is added, so that their loads overlap.
template <int kAtOnce, class Body, class... Accumulators>
JAVA_FUNCTION void share(Work& work, unsigned trips, Body body, Accumulators&... accumulators) {
  const Team team(work.launch);
  team.meet(work);
  unsigned done = 0;
  if constexpr (kAtOnce > 1) {
#pragma unroll 1
    for (; trips - done >= kAtOnce * team.size; done += kAtOnce * team.size) {
#pragma unroll
      for (int nth = 0; nth < kAtOnce; ++nth) {
        body(jint(done + nth * team.size + team.rank));
        (accumulators.set_aside(nth), ...);
      }
#pragma unroll
      for (int nth = 0; nth < kAtOnce; ++nth) (accumulators.add_terms(team, nth), ...);
    }
  }
#pragma unroll 1
  for (; done < trips; done += least(team.size, trips - done)) {
    if (team.rank < trips - done) body(jint(done + team.rank));
    (accumulators.set_aside(0), ...);
    (accumulators.add_terms(team, 0), ...);
  }
  team.meet(work);
}

}  // namespace java
