#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "device/units.hpp"
#include "offload/decision.hpp"
#include "plan/cpu_model.hpp"
#include "plan/gpu_model.hpp"
#include "plan/recent.hpp"
#include "plan/sort_job.hpp"
#include "plan/verdict.hpp"

namespace offload {

/// Chooses a side for each job: from the two models at first, then from the times reported for
/// similar jobs. It reads no clock and touches no device. Not thread-safe.
class SortModel {
 public:
  explicit SortModel(CpuSort cpu_sort) : cpu_sort_(cpu_sort) {}

  void set_gpu_model(GpuModel model);

  /// `calls_on_gpu` other calls are sharing the link.
  Verdict choose(const SortJob& job, unsigned calls_on_gpu);
  void record_cpu_time(const SortJob& job, Nanos time);
  void record_gpu_time(const SortJob& job, Nanos time);

  /// The count from which random keys go to the GPU, on present knowledge.
  [[nodiscard]] std::optional<std::size_t> threshold(KeyType type) const;
  /// The count below which the fastest GPU loses a job like this one to a very slow CPU, so that
  /// callers need not ask. It never changes.
  [[nodiscard]] std::optional<std::size_t> floor(SortJob job) const;
  /// The count from which a job like this one repays a wait for the GPU.
  [[nodiscard]] std::optional<std::size_t> least_to_repay(Nanos wait, SortJob job) const;

 private:
  /// Ratios of measured to modelled time.
  using Corrections = Recent<5>;

  /// What is known of jobs of one kind, type and shape, and about one size.
  struct History {
    Corrections cpu;
    Corrections gpu;
    /// The CPU's time since its last call that did not look cold.
    Nanos slow_spell{};
    double calls_since_cpu = 0;
    double calls_since_gpu = 0;
  };

  [[nodiscard]] Verdict estimate(const SortJob& job, const History& history) const;

  CpuSort cpu_sort_;
  GpuModel gpu_model_;
  std::unordered_map<std::uint64_t, History> histories_;
};

}  // namespace offload
