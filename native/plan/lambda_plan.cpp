#include "plan/lambda_plan.hpp"

#include <algorithm>
#include <bit>

#include "plan/tuning.hpp"

namespace offload {

namespace {

LambdaPlan uncertain(Decision decision, const LambdaFacts& call) {
  return {std::move(decision), uncertain_course(call.shareable, call.expected_jvm_time)};
}

/// A kernel that has not been timed, or is tried again, may lose a short call's time, or a
/// quarter of a long one's.
Patience patience_for(std::optional<Nanos> kernel_time, Nanos cpu, Nanos gpu) {
  if (!kernel_time || gpu >= cpu) {
    const Nanos launch = std::max(cpu / 4, std::min<Nanos>(cpu, tuning::kWorthSharing));
    return {cpu + tuning::kOverrunSlack, launch + tuning::kOverrunSlack};
  }
  return {
      std::max(cpu, gpu * tuning::kOverrun) + tuning::kOverrunSlack,
      std::max(cpu / tuning::kClearLead, *kernel_time * tuning::kOverrun) + tuning::kOverrunSlack};
}

bool stalls_a_counter(const KernelHistory& kernel, const LambdaFacts& call) {
  return call.counts && call.divisible &&
         kernel.model.kernel_time(call.demand.count).value_or(kForever) >
             2 * tuning::kBetweenCounts;
}

void add_jvm_time(KernelHistory& kernel, Nanos more) {
  kernel.leading.note_cpu_time(more);
  kernel.joining.note_cpu_time(more);
  kernel.jvm_time += more;
}

void back_off(BackOff& which, int& times, const Decision& decision, std::size_t count, Nanos lost) {
  const int doublings = std::min(times++, tuning::kMostDoublings);
  which.begin(decision, count, lost * tuning::kBackOffAfterSetback * (1 << doublings));
}

}  // namespace

Nanos jvm_time_of(const KernelHistory& kernel, const LambdaFacts& call) {
  return kernel.model.cpu_time(call.demand.count).value_or(call.expected_jvm_time);
}

bool may_win(const KernelHistory& kernel, const LambdaFacts& call, const Demand& demand) {
  return kernel.model.choose(demand, call.host, call.expected_jvm_time).reason !=
         Reason::kCpuFaster;
}

bool may_upload_coldly(const KernelHistory& kernel, const Demand& demand) {
  return demand.is_surveyed && kernel.uploads < tuning::kColdUploads;
}

Course uncertain_course(bool shareable, Nanos expected_jvm_time) {
  return shareable && expected_jvm_time >= tuning::kWorthSharing ? Course::kShared : Course::kJvm;
}

Shortcut shortcut_for(const SiteHistory& site, std::size_t count, Course uncertain,
                      bool may_use_device_arrays) {
  const bool is_long = uncertain == Course::kShared;
  if (auto standing = site.back_off.decision(count)) {
    const bool is_settled = site.was_refused || standing->reason == Reason::kCpuFaster;
    return {std::move(standing), site.back_off.left(), !is_settled && (site.is_steady || is_long)};
  }
  // Otherwise a long call leaves its walk to the thread that would join it.
  const bool must_look = may_use_device_arrays || site.was_refused ||
                         (site.outran_look && site.translating.left() <= Nanos());
  return {.needs_forecast = is_long && !must_look};
}

LambdaPlan choose_side(const KernelHistory& kernel, const LambdaFacts& call) {
  const std::size_t count = call.demand.count;
  if (call.obstacle && call.obstacle->reason != Reason::kWarmingUp) return {*call.obstacle};
  if (call.obstacle && !call.waits()) return uncertain(*call.obstacle, call);
  if (call.forced)
    return {{*call.forced},
            stalls_a_counter(kernel, call) && !call.obstacle ? Course::kInShards : Course::kGpu};
  if (auto repeated = kernel.joining.decision(count)) return {*std::move(repeated)};
  if (auto repeated = kernel.leading.decision(count)) {
    return call.uses_device_arrays ? LambdaPlan{*repeated} : uncertain(*repeated, call);
  }
  if (call.uses_device_arrays) return {{Reason::kFaster}, Course::kGpu};
  if (call.refusal) return {*call.refusal};

  const Verdict verdict = kernel.model.choose(call.demand, call.host, call.expected_jvm_time);
  if (verdict.reason == Reason::kCpuFaster) return {verdict.decision()};
  // Beside the GPU's copies the JVM would seem slower than it is, which matters in a close case.
  const bool is_close = verdict.gpu * tuning::kColdSlowness > verdict.cpu;
  LambdaPlan plan = uncertain(verdict.decision(), call);
  if (verdict.reason == Reason::kMeasuring && is_close) plan.course = Course::kJvm;
  plan.depends_on_readiness = true;
  return plan;
}

LambdaPlan choose_side_in_deferral(const KernelHistory& kernel, const LambdaFacts& call,
                                   Nanos leaving) {
  const std::size_t count = call.demand.count;
  if (call.obstacle || call.refusal) return {};
  if (call.forced) return {{*call.forced}, Course::kGpu};
  if (kernel.joining.decision(count) || kernel.leading.decision(count)) return {};
  const Nanos own = jvm_time_of(kernel, call);
  const Nanos cpu = (own == kForever ? Nanos() : own) + leaving;
  const std::optional<Nanos> kernel_time = kernel.model.warm_kernel_time(count);
  const Nanos gpu = call.demand.walk + LambdaModel::transfer_time(call.demand, call.host) +
                    kernel_time.value_or(Nanos());
  // Leaving has a price of its own, and so must be clearly better.
  if (gpu > cpu * tuning::kMarginOverBestCase + tuning::kLaunchAndWait &&
      !kernel.model.may_retry(count, gpu - cpu))
    return {};
  // A launch that is given up loses the whole deferral.
  const Nanos patience = std::max(cpu, gpu) * tuning::kOverrun + tuning::kBetweenWriteBacks;
  return {Verdict{Reason::kFaster, cpu, gpu}.decision(), Course::kGpu, {patience, patience}};
}

LambdaPlan given_readiness(LambdaPlan plan, const KernelHistory& kernel, const LambdaFacts& call,
                           const Readiness& readiness) {
  if (readiness.lack_of_room && !call.divisible) return {*readiness.lack_of_room};
  const Nanos cpu = jvm_time_of(kernel, call);
  const Nanos gpu = Millis(plan.decision.estimates.gpu_ms);
  const bool repays_allocation =
      readiness.allocation == Nanos() || gpu + readiness.allocation < cpu;
  if (!readiness.kernel_is_loaded || !repays_allocation) {
    plan.decision.reason = Reason::kWarmingUp;
    plan.wants_preparing = true;
  }
  if (plan.decision.reason != Reason::kFaster) return plan;

  const std::optional<Nanos> kernel_time = kernel.model.kernel_time(call.demand.count);
  if (plan.course == Course::kShared && (!kernel_time || gpu >= cpu) &&
      kernel.shared_to_measure < tuning::kMostSharedToMeasure) {
    plan.decision.reason = Reason::kMeasuring;
    return plan;
  }
  const bool too_long =
      readiness.has_watchdog && kernel_time.value_or(Nanos()) * 2 > tuning::kLongestLaunchOnDisplay;
  const bool in_shards = readiness.lack_of_room || too_long ||
                         (kernel_time && stalls_a_counter(kernel, call)) ||
                         gpus_for(gpu, kernel.gpu_time, readiness.gpus) > 1;
  plan.course = in_shards && call.divisible ? Course::kInShards : Course::kGpu;
  plan.patience = patience_for(kernel_time, cpu, gpu);
  // Its first upload is too costly to be thrown away for a kernel that may yet win.
  if (call.keeps && (!kernel_time || gpu >= cpu))
    plan.patience.launch = std::max(plan.patience.launch, cpu);
  if (may_upload_coldly(kernel, call.demand)) plan.patience.upload += tuning::kColdUpload;
  return plan;
}

Nanos promised_saving(const KernelHistory& kernel, const Demand& demand, const Host& host,
                      Nanos cpu, const RunningTimes& running, bool gpu_is_open) {
  const double saved =
      1 - LambdaModel::best_case(demand, host, cpu) * tuning::kMarginOverBestCase / cpu;
  // The program may end with this call, so only what CUDA's start leaves of it counts.
  const Nanos of_this_call = gpu_is_open
                                 ? running.elapsed + running.left
                                 : std::max(running.left - tuning::kUntilFirstKernel, Nanos());
  const double credit = demand.seems_to_trap && !gpu_is_open ? tuning::kCreditIfItSeemsToTrap : 1;
  return saved > 0 ? (kernel.jvm_time + of_this_call) * saved * credit : Nanos();
}

bool repays_preparing(Nanos promised, Nanos promised_by_all, Nanos compilation, bool gpu_is_open) {
  return promised >= tuning::kWorthCompiling + compilation / 2 &&
         (gpu_is_open || promised_by_all >= tuning::kWorthStarting);
}

std::size_t gpus_for(Nanos expected, Nanos gpu_time_so_far, std::size_t usable) {
  const bool repays = expected + gpu_time_so_far >= 2 * tuning::kStartUp;
  return repays && expected >= tuning::kWorthSharing ? usable : 1;
}

void record_refusal(SiteHistory& site, const Decision& decision, std::size_t count, Nanos spent) {
  site.was_refused = true;
  record_look_in_vain(site, decision, count, spent);
}

void record_change(SiteHistory& site, Nanos spent) {
  site.translating.begin({Reason::kWarmingUp}, 0, spent * tuning::kBackOffAfterSetback);
}

void record_look_in_vain(SiteHistory& site, const Decision& decision, std::size_t count,
                         Nanos spent) {
  // Other calls at the site may be for the GPU, and a back-off would keep those from it too.
  if (spent < site.allowance) {
    site.allowance -= spent;
    return;
  }
  const double share = decision.reason == Reason::kCpuFaster   ? tuning::kShareForWalking
                       : decision.reason == Reason::kMeasuring ? tuning::kShareWhileMeasuring
                                                               : tuning::kShareWhileUndecided;
  site.back_off.begin(decision, count, spent / share);
}

void record_leaving(KernelHistory& kernel, std::size_t count, Nanos cost) {
  kernel.leading.note_cpu_time(cost);
  kernel.joining.note_cpu_time(cost);
  kernel.model.record_leaving(count, cost);
}

void record_cold_walk(SiteHistory& site, std::size_t count, Nanos spent) {
  // A first look also loads classes and translates, which the next need not.
  site.back_off.begin({Reason::kWarmingUp}, count,
                      std::min<Nanos>(spent / tuning::kShareWhileUndecided, tuning::kRehearsal));
}

void record_shared_to_measure(KernelHistory& kernel, std::size_t count) {
  ++kernel.shared_to_measure;
  kernel.model.record_try(count);
}

void record_gpu_run(SiteHistory& site, KernelHistory& kernel, const Decision& decision,
                    const Demand& demand, const Host& host) {
  const Nanos spent = demand.walk + Millis(decision.phases.total_ms());
  const bool was_cold = may_upload_coldly(kernel, demand);
  kernel.uploads = std::min(kernel.uploads + 1, tuning::kColdUploads);
  if (!decision.on_gpu()) {
    return back_off(kernel.leading, kernel.setbacks_in_a_row, decision, demand.count, spent);
  }
  kernel.model.record_gpu_time(demand, host, decision.phases, decision.pieces, was_cold);
  kernel.setbacks_in_a_row = kernel.shared_to_measure = 0;
  kernel.gpu_time += spent;
  site.allowance = (Millis(decision.estimates.cpu_ms) - spent) * tuning::kShareOfSavings;
}

bool may_project(const KernelHistory& kernel, const Progress& progress, Nanos of_shard,
                 Nanos projected) {
  if (progress.workers == 0) return true;
  const Nanos jvm = progress.per_element * static_cast<double>(progress.count);
  // The JVM's time for a search counts only the elements up to its end.
  if (projected * tuning::kCover < jvm) return !progress.may_end_early;
  return of_shard >= tuning::kShardNoise || kernel.setbacks_in_a_row > 0;
}

void record_shard(KernelHistory& kernel, std::size_t count, Nanos kernel_time,
                  double link_slowness) {
  kernel.model.record_projection(count, kernel_time, link_slowness);
  kernel.shared_to_measure = 0;
}

void record_join(KernelHistory& kernel) {
  kernel.joining = {};
  kernel.joins_in_vain = 0;
}

void record_join_in_vain(KernelHistory& kernel, const Decision& decision, std::size_t count,
                         Nanos lost) {
  back_off(kernel.joining, kernel.joins_in_vain, decision, count, lost);
}

void record_jvm_total(SiteHistory& site, KernelHistory* last, Nanos total) {
  if (total <= site.jvm_time) return;
  const Nanos more = total - std::exchange(site.jvm_time, total);
  site.back_off.note_cpu_time(more);
  site.translating.note_cpu_time(more);
  if (last != nullptr && site.is_steady) {
    add_jvm_time(*last, more);
  } else {
    site.unassigned += more;
  }
}

void record_fit(SiteHistory& site, KernelHistory& kernel, int variant, Nanos expected_jvm_time) {
  site.was_refused = site.outran_look = false;
  const int before = std::exchange(site.last_variant, variant);
  // A long call cannot wait for a second look.
  site.is_steady =
      before == variant || (before == 0 && expected_jvm_time >= tuning::kWorthLoading / 2);
  if (before == 0 && !site.is_steady) return;
  const Nanos since = std::exchange(site.unassigned, {});
  add_jvm_time(kernel, site.is_steady ? since : std::min(since, expected_jvm_time));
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

std::size_t launch_count(std::size_t bytes_per_array, std::size_t threads,
                         std::size_t card_threads) {
  const std::size_t most =
      std::min(bytes_per_array / tuning::kLeastLaunchBytes, threads / card_threads);
  return std::clamp<std::size_t>(most, 1, tuning::kMostLaunches);
}

}  // namespace offload
