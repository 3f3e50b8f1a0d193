#include "plan/sort_plan.hpp"

#include <fmt/format.h>

#include "plan/gpu_model.hpp"
#include "plan/tuning.hpp"

namespace offload {

std::optional<Reason> forced_reason(bool enforced, const Options& options) {
  if (enforced) return Reason::kEnforced;
  return options.threshold ? std::optional(Reason::kAboveThreshold) : std::nullopt;
}

bool uses_cost_model(const Options& options) {
  return options.mode == Mode::kAuto && !options.threshold;
}

std::optional<Reason> reason_to_decline(const Options& options, const SortJob& job) {
  if (options.mode == Mode::kOff) return Reason::kDisabled;
  const std::size_t smallest = uses_cost_model(options) ? tuning::kSmallestCandidate : 1;
  if (job.count < smallest || job.output_bytes()[0] == 0) return Reason::kTooSmall;
  if (job.count < options.threshold.value_or(0)) return Reason::kBelowThreshold;
  return std::nullopt;
}

SortPlan weigh_setup(const SortJob& job, Verdict verdict, const SortSetup& setup) {
  const bool gpu_is_open = setup.pieces > 0;
  if (gpu_is_open) verdict.gpu = time_in_pieces(job, verdict.gpu, setup.pieces);
  if (setup.calibrated && setup.pieces > 1 && !verdict.repays({})) {
    return {{Reason::kDeviceMemory,
             fmt::format("the call fits on the GPU only in {} pieces, and that would be slower; "
                         "free its memory, or raise gpu.memory",
                         setup.pieces)}};
  }
  const Nanos wait = gpu_is_open ? setup.allocation : Nanos(tuning::kStartUp);
  if (wait > Nanos::zero() && setup.shortage) return {*setup.shortage};
  const Decision decision = verdict.decision_after(wait);
  return {decision, !decision.on_gpu() && setup.calibrated && gpu_is_open};
}

bool casts_doubt_on_calibration(const SortJob& job, const Verdict& verdict, unsigned calls_on_gpu) {
  return verdict.reason == Reason::kCpuFaster && calls_on_gpu == 0 &&
         job.operation == Operation::kSort &&
         verdict.cpu > tuning::kEasyWin * best_case_gpu_time(job);
}

}  // namespace offload
