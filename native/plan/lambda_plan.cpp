#include "plan/lambda_plan.hpp"

#include <algorithm>
#include <bit>

#include "plan/tuning.hpp"

namespace offload {

std::optional<Decision> standing_decision(const SiteHistory& site, std::size_t count, bool forced) {
  return forced ? std::nullopt : site.back_off.decision(count);
}

LambdaPlan choose_side(const KernelHistory& kernel, const LambdaFacts& call) {
  if (call.obstacle && (!call.waits() || call.obstacle->reason != Reason::kWarmingUp)) {
    return {*call.obstacle};
  }
  if (call.forced) return {{*call.forced}};
  if (auto repeated = kernel.back_off.decision(call.demand.count)) return {*std::move(repeated)};
  if (call.uses_device_arrays) return {{Reason::kFaster}};
  if (call.refusal) return {*call.refusal};

  const Verdict verdict = kernel.model.choose(call.demand, call.host);
  if (verdict.reason != Reason::kFaster) return {verdict.decision()};
  return {verdict.decision(), verdict, kernel.jvm_time >= tuning::kWorthCompiling};
}

Nanos setup_time(const Readiness& readiness) {
  Nanos time = readiness.allocation;
  if (!readiness.gpu_is_open) time += tuning::kStartUp;
  if (!readiness.kernel_is_loaded) time += tuning::kCompilation;
  return time;
}

bool worth_preparing(const KernelHistory& kernel, const Demand& demand, const Host& host,
                     Nanos time, bool finished) {
  const Nanos spent = finished ? kernel.jvm_time : kernel.jvm_time + time;
  return spent >= tuning::kWorthCompiling && kernel.model.promises(demand, host, time);
}

void record_refusal(SiteHistory& site, const Decision& decision, std::size_t count, Nanos spent) {
  site.back_off.begin(decision, count, spent / tuning::kShareForRefusals);
}

void record_walk_in_vain(SiteHistory& site, const Decision& decision, const Demand& demand) {
  const bool undecided =
      decision.reason == Reason::kWarmingUp || decision.reason == Reason::kMeasuring;
  const double share = undecided ? tuning::kShareWhileUndecided : tuning::kShareForWalking;
  site.back_off.begin(decision, demand.count, demand.walk / share);
}

void record_gpu_run(KernelHistory& kernel, const Decision& decision, const Demand& demand,
                    const Host& host) {
  if (decision.on_gpu()) {
    kernel.model.record_gpu_time(demand, host, decision.phases, decision.pieces);
    kernel.setbacks_in_a_row = 0;
    return;
  }
  const Nanos lost = demand.walk + Millis(decision.phases.total_ms());
  const int doublings = std::min(kernel.setbacks_in_a_row++, tuning::kMostDoublings);
  kernel.back_off.begin(decision, demand.count,
                        lost * tuning::kBackOffAfterSetback * (1 << doublings));
}

void record_jvm_run(SiteHistory& site, KernelHistory* kernel, std::size_t count, Nanos time) {
  site.back_off.note_cpu_time(time);
  if (kernel == nullptr) return;
  kernel->back_off.note_cpu_time(time);
  kernel->model.record_cpu_time(count, time);
  kernel->jvm_time += time;
}

double next_link_slowness(const Host& host, const Demand& demand, const Phases& phases) {
  if (demand.bytes_up < tuning::kLeastToTimeTheLink) return host.link_slowness;
  const Nanos modelled = LambdaModel::transfer_time(
      {.bytes_up = demand.bytes_up, .arrays_up = demand.arrays_up}, host);
  // Half way, so that one accident does not keep new kernels from being tried.
  const double seen = std::min(Millis(phases.upload_ms) / modelled, 2 * host.link_slowness);
  return (host.link_slowness + seen) / 2;
}

std::optional<std::size_t> next_arena_bytes(std::size_t wanted) {
  if (wanted > tuning::kMostArenaBytes) return std::nullopt;
  return std::min(4 * std::bit_ceil(wanted - 1), tuning::kMostArenaBytes);
}

std::size_t shard_count(std::size_t bytes_per_array, std::size_t threads,
                        std::size_t card_threads) {
  const std::size_t most =
      std::min(bytes_per_array / tuning::kLeastShardBytes, threads / card_threads);
  return std::clamp<std::size_t>(most, 1, tuning::kMostShards);
}

}  // namespace offload
