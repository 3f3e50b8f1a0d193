// A warp whose threads are all lanes of one element is a team. They work out the terms of a
// reduction side by side, and then each of them adds all the terms, in Java's order.
#pragma once

#include "java_lanes.hpp"
#include "java_operators.hpp"

namespace java {

/// Otherwise the lane does all the work itself. Before Volta, no thread can wait for another.
JAVA_FUNCTION bool has_team([[maybe_unused]] const Work& work) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
  return false;
#else
  return work.launch.lane_bits >= kWarpBits;
#endif
}

inline constexpr unsigned kWholeTeam = ~0U;

/// Orders the lanes' accesses to memory. If one has ended, the others end too, since their values
/// could differ from here on, and they might then wait for each other at different places.
JAVA_FUNCTION void meet(Work& work) {
  settle(work);
  if (!has_team(work)) return;
  __syncwarp();
  if (__ballot_sync(kWholeTeam, true) != kWholeTeam) end_thread();
}

template <class T>
JAVA_FUNCTION T broadcast(Work& work, T value) {
  meet(work);
  return has_team(work) ? __shfl_sync(kWholeTeam, value, 0) : value;
}

/// Where a team's lanes leave their terms. One load then fetches several, and a shuffle only one.
template <class T>
JAVA_FUNCTION T* terms_of_team() {
  struct alignas(16) Terms {
    T of_lane[kWarp];
  };
  __shared__ Terms of_warp[kMostThreadsPerBlock / kWarp];
  return of_warp[threadIdx.x / kWarp].of_lane;
}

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

  JAVA_FUNCTION void add_terms(const Work& work, int nth) {
    const Term own = aside[nth];
    if (!has_team(work)) {
      if (own.offered) add_term(own.value);
      return;
    }
    T* const terms = terms_of_team<T>();
    terms[threadIdx.x % kWarp] = own.value;
    __syncwarp();
    unsigned offers = __ballot_sync(kWholeTeam, own.offered);
    if (offers == kWholeTeam) {
#pragma unroll
      for (int lane = 0; lane < kWarp; ++lane) add_term(terms[lane]);
    } else {
#pragma unroll 1
      for (; offers != 0; offers &= offers - 1) add_term(terms[trailing_zeros(jint(offers))]);
    }
    __syncwarp();
  }

  JAVA_FUNCTION void add_term(T term) { total = Operator::apply(total, term); }

  T total;
  Term latest;
  Term aside[kAtOnce];
};

/// A lane runs `kAtOnce` iterations before any term is added, so that their loads overlap.
template <int kAtOnce, class Body, class... Accumulators>
JAVA_FUNCTION void share(Work& work, unsigned trips, Body body, Accumulators&... accumulators) {
  meet(work);
  const unsigned size = has_team(work) ? kWarp : 1;
  const unsigned rank = threadIdx.x & (size - 1);
  constexpr int kStatementsOfRound = kStatementsOfLaneIteration + kWarp * sizeof...(accumulators);
  unsigned done = 0;
  if (kAtOnce > 1 && has_team(work)) {
#pragma unroll 1
    for (; trips - done >= kAtOnce * kWarp; done += kAtOnce * kWarp) {
      poll(work, kAtOnce * kStatementsOfRound);
#pragma unroll
      for (int nth = 0; nth < kAtOnce; ++nth) {
        body(jint(done + nth * kWarp + rank));
        (accumulators.set_aside(nth), ...);
      }
#pragma unroll
      for (int nth = 0; nth < kAtOnce; ++nth) (accumulators.add_terms(work, nth), ...);
    }
  }
#pragma unroll 1
  for (; done < trips; done += least(size, trips - done)) {
    poll(work, kStatementsOfRound);
    if (rank < trips - done) body(jint(done + rank));
    (accumulators.set_aside(0), ...);
    (accumulators.add_terms(work, 0), ...);
  }
  meet(work);
}

}  // namespace java
