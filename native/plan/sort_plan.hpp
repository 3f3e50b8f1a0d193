// The policy for sorts, around their cost model. Each function depends on its arguments alone.
#pragma once

#include <cstddef>
#include <optional>

#include "offload/options.hpp"
#include "plan/sort_job.hpp"
#include "plan/verdict.hpp"

namespace offload {

/// The reason for which every call that can go to the GPU does, if the options give one.
std::optional<Reason> forced_reason(bool enforced, const Options& options);
bool uses_cost_model(const Options& options);
/// Why the options or its size keep a job on the CPU, if they do.
std::optional<Reason> reason_to_decline(const Options& options, const SortJob& job);

/// What a job would have to wait for, and how it would fit.
struct SortSetup {
  bool calibrated = false;
  /// 0 until a GPU is open.
  std::size_t pieces = 0;
  Nanos allocation{};
  /// Why as much memory was refused a moment ago, if it was.
  std::optional<Decision> shortage{};
};

struct SortPlan {
  Decision decision;
  /// Whether to allocate the job's memory in the background, so that the next such job can win.
  bool fills_pools = false;
};

/// For a job that the model gives to the GPU, or for any job before calibration.
SortPlan weigh_setup(const SortJob& job, Verdict verdict, const SortSetup& setup);
/// Whether the verdict suggests that a fault, a full card or a busy moment spoilt the calibration.
bool casts_doubt_on_calibration(const SortJob& job, const Verdict& verdict, unsigned calls_on_gpu);

}  // namespace offload
