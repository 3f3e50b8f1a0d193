#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "runtime/attempt.hpp"
#include "sort/sort_engine.hpp"

namespace offload {

/// A SortEngine with a runtime to itself, as the C++ API and the command have.
class StandaloneSorts : Immovable {
 public:
  StandaloneSorts(const Options& options, CpuSort cpu_sort, std::unique_ptr<Platform> platform)
      : runtime_(options, std::move(platform)), engine_(runtime_, cpu_sort) {}
  ~StandaloneSorts() { runtime_.background().stop(); }

  [[nodiscard]] Runtime& runtime() { return runtime_; }
  [[nodiscard]] SortEngine& engine() { return engine_; }

  /// Follows each sort that the cost model decided. Warms the GPU in the background, once they
  /// have come to enough keys.
  void count_towards_warm_up(const SortJob& job) {
    if (warm_up_posted_) return;
    keys_sorted_ += job.count;
    if (keys_sorted_ < tuning::kKeysWorthStarting || warm_up_posted_.exchange(true)) return;
    attempt(
        [&] { runtime_.background().post(tuning::kWarmUpGrace, [this] { engine_.warm_up(); }); });
  }

 private:
  Runtime runtime_;
  SortEngine engine_;
  std::atomic<std::size_t> keys_sorted_;
  std::atomic<bool> warm_up_posted_;
};

}  // namespace offload
