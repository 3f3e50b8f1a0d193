#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>
#include <vector>

#include "offload/decision.hpp"

namespace offload::bench {

struct Run {
  double ms;
  Phases phases;
};

/// The median of `runs` calls, after one more to warm up. `call` returns Phases, and only it is
/// timed.
template <class Reset, class Call>
Run median_run(int runs, const Reset& reset, const Call& call) {
  std::vector<Run> all;
  while (std::cmp_less_equal(all.size(), runs)) {
    reset();
    const auto start = std::chrono::steady_clock::now();
    const Phases phases = call();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    all.push_back({time.count(), phases});
  }
  all.erase(all.begin());
  std::ranges::sort(all, {}, &Run::ms);
  return all[all.size() / 2];
}

inline Phases require_gpu(const Decision& decision) {
  if (!decision.on_gpu()) throw std::runtime_error("the call ran on the " + explain(decision));
  return decision.phases;
}

}  // namespace offload::bench
