#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>

#include "offload/decision.hpp"
#include "offload/options.hpp"
#include "plan/sort_model.hpp"
#include "plan/sort_plan.hpp"
#include "plan/tuning.hpp"
#include "runtime/runtime.hpp"
#include "sort/sort_data.hpp"
#include "sort/traffic.hpp"

namespace offload {

/// Gathers what the plan for each sort depends on, and runs those that go to the GPU. The caller
/// owns the CPU sort, which is vqsort in C++ and Arrays.sort in Java. Thread-safe.
class SortEngine : Immovable {
 public:
  /// The runtime's background thread must be stopped before this is destroyed.
  SortEngine(Runtime& runtime, CpuSort cpu_sort) : runtime_(runtime), model_(cpu_sort) {}

  /// If not, `plan` ignores the job's shape, and the caller need not sample it.
  [[nodiscard]] bool by_cost() const { return uses_cost_model(runtime_.options()); }

  /// Never waits for the GPU.
  Decision plan(const SortJob& job);
  /// Carries out a plan for the GPU. If the result is not on_gpu(), the CPU must do the job.
  Decision run(const SortJob& job, Decision plan, const SortData& data);
  /// Reports how long the CPU took over a job that the cost model left to it.
  void record_cpu_time(const SortJob& job, Nanos time);

  /// Opens the GPU and, for the cost model, measures it. Returns what keeps it out of use. When to
  /// do so is for the caller to say, since Java does before it has loaded the library.
  std::optional<Decision> warm_up();

  /// The count from which random keys go to the GPU.
  std::optional<std::size_t> threshold(KeyType type);
  [[nodiscard]] std::optional<std::size_t> floor(const SortJob& job) const {
    return model_.floor(job);
  }

 private:
  /// Memory that was refused a moment ago, and is not worth asking for again yet.
  struct Shortage {
    std::size_t job_bytes = 0;
    Clock::time_point until;
    Decision decision;
  };

  [[nodiscard]] std::optional<Decision> refusal(const SortJob& job) const;
  Decision plan_by_cost(const SortJob& job);
  Decision plan_with_setup(const SortJob& job, const Verdict& verdict);
  void calibrate_now();
  void calibrate_again_if_due();
  void fill_pools_soon(const SortJob& job, const Footprint& footprint);
  /// As offload::attempt, and remembers a shortage of memory.
  template <class Action>
  std::optional<Decision> attempt(std::size_t job_bytes, const Action& action);
  /// Runs `action` with a Runtime::Lease, to whose GPU any error is charged.
  template <class Action>
  void on_a_gpu(std::size_t bytes, const Action& action);

  Runtime& runtime_;

  std::mutex mutex_;
  SortModel model_;
  Shortage shortage_;
  Clock::duration calibration_interval_ = tuning::kFirstCalibrationInterval;
  Clock::time_point next_calibration_;

  std::mutex calibration_mutex_;
  Traffic traffic_;
  std::atomic<bool> calibrated_;
  std::atomic<bool> filling_pools_;
};

}  // namespace offload
