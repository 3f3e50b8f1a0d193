#include "lambda/shard_offer.hpp"

#include <algorithm>

#include "lambda/kept_call.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

Nanos jvm_time_for(std::size_t elements, const Progress& progress) {
  return progress.workers == 0 ? kForever : progress.per_element * static_cast<double>(elements);
}

/// Beside the JVM's workers, copies are slower than they will be in a call that the GPU has alone.
double link_slowness_of(const Demand& demand, const Phases& phases, const Host& host,
                        bool contended) {
  const Millis time(phases.upload_ms + phases.download_ms);
  if (demand.bytes_up + demand.bytes_down < tuning::kLeastToTimeTheLink &&
      time < tuning::kSurelyTheLink) {
    return host.link_slowness;
  }
  const double seen = time / LambdaModel::transfer_time(demand, host);
  return contended ? std::max(host.link_slowness, seen / tuning::kContendedSlowness) : seen;
}

}  // namespace

ShardOffers::Advice ShardOffers::advise(const LambdaCall& call, const Progress& progress,
                                        LambdaOutcome& outcome) {
  progress_ = progress;
  outcome = {{Reason::kWarmingUp}, variant_};
  const bool jvm_runs = progress.workers > 0;
  if (jvm_runs && progress.per_element == Nanos()) return Advice::kAskLater;
  if (call.terms.forced && jvm_runs &&
      (progress.elapsed < 2 * tuning::kColdStart ||
       jvm_time_for(progress.left, progress) < tuning::kWorthRejoining)) {
    return Advice::kAskLater;
  }

  Advice advice = Advice::kStayOut;
  outcome = call.unless_refused([&] {
    if (variant_ == kNoVariant) look(call);
    const Fit fit = call.site.last_fit(variant_);
    Decision decision{Reason::kWarmingUp};
    if (fit.variant == nullptr) variant_ = kNoVariant;
    const int variant = variant_;
    advice = fit.variant == nullptr ? Advice::kAskLater : advise_on(call, fit, decision);
    return outcome_of(std::move(decision), variant);
  });
  return advice;
}

void ShardOffers::look(const LambdaCall& call) {
  const auto backs_off = [&](const SiteHistory& site) {
    return site.translating.left() > progress_.elapsed;
  };
  if (!call.terms.forced && call.site.with_history(backs_off)) return;
  // Short calls follow each other while one is being translated.
  const std::unique_lock looking = call.site.try_to_look();
  if (!looking && nth_gpu_ == 0) return;
  KeptCall kept(call);
  variant_ = call.gather(call.terms.expected_jvm_time, false, kept.keeping()).variant->number;
}

ShardOffers::Advice ShardOffers::advise_on(const LambdaCall& call, const Fit& fit,
                                           Decision& decision) {
  const LambdaFacts facts = call.facts_of(fit);
  if (facts.obstacle) {
    decision = *facts.obstacle;
    if (decision.reason != Reason::kWarmingUp) return Advice::kStayOut;
    variant_ = kNoVariant;  // The JVM's workers will initialise the class.
    return Advice::kAskLater;
  }
  const auto refusal = call.site.with_history([&](const SiteHistory& /*site*/) {
    if (facts.refusal || facts.forced) return facts.refusal;
    return fit.variant->history.joining.decision(progress_.count);
  });
  if (refusal) decision = *refusal;
  if (refusal || !facts.shareable) return Advice::kStayOut;

  if (nth_gpu_ > 0) {
    const std::vector<int> usable = call.engine.runtime().usable_devices();
    if (nth_gpu_ >= usable.size()) return Advice::kStayOut;
    device_ = usable[nth_gpu_];
    const auto failure =
        attempt([&] { call.engine.prepare(*fit.variant->kernel, std::nullopt, device_); });
    return failure ? Advice::kStayOut : Advice::kJoin;
  }
  return facts.forced ? Advice::kJoin : await_readiness(call, fit, decision);
}

ShardOffers::Advice ShardOffers::await_readiness(const LambdaCall& call, const Fit& fit,
                                                 Decision& decision) {
  const Nanos cpu = jvm_time_for(fit.sizes.count, progress_);
  const Nanos gpu = LambdaModel::best_case(fit.demand(), call.engine.host(), cpu);
  const bool may_win = gpu * tuning::kMarginOverBestCase < cpu;
  decision = Verdict{may_win ? Reason::kWarmingUp : Reason::kCpuFaster, cpu, gpu}.decision();
  if (!may_win) return Advice::kAskLater;
  if (LambdaEngine::is_loaded(*fit.variant->kernel)) return Advice::kJoin;
  const RunningTimes running{progress_.elapsed, jvm_time_for(progress_.left, progress_)};
  const bool prepares = LambdaEngine::is_preparing(*fit.variant->kernel) ||
                        call.prepare_if_it_repays(fit, fit.demand(), cpu, running);
  return prepares ? Advice::kAskSoon : Advice::kAskLater;
}

ShardPace::Order ShardOffers::order(const Progress& progress) {
  progress_ = progress;
  return pace_.next(progress);
}

std::size_t ShardOffers::gpus_wanted() const {
  return gpus_for(pace_.shard_time(progress_.left), kernels_gpu_time_, usable_gpus_);
}

LambdaOutcome ShardOffers::run(const LambdaCall& shard) {
  return shard.unless_refused([&] {
    for (int round = 0;; ++round) {
      if (auto outcome = try_once(shard, round)) return *std::move(outcome);
    }
  });
}

std::optional<LambdaOutcome> ShardOffers::try_once(const LambdaCall& shard, int round) {
  Match match = shard.gather(kForever, true);
  const Variant& variant = *match.variant;
  const LambdaFacts facts = shard.facts_of(match);
  const bool waits = on_calling_thread_ && facts.waits();
  if (!waits &&
      (facts.obstacle || facts.uses_device_arrays || !LambdaEngine::is_loaded(*variant.kernel))) {
    variant_ = kNoVariant;
    return outcome_of({Reason::kWarmingUp}, kNoVariant, Course::kShared);
  }
  if (!on_calling_thread_ && round == 0) {
    const Readiness ready = shard.engine.readiness(*variant.kernel, match.sizes, device_);
    if (!ready.lack_of_room && (ready.allocation > Nanos() || !ready.kernel_is_loaded)) {
      // The call cannot return while its objects are held, and pinning may take long.
      match.walk.reset();
      attempt([&] { shard.engine.prepare(*variant.kernel, match.sizes, device_); });
      return std::nullopt;
    }
  }

  std::optional<GpuOutcome> done = shard.run(match, {facts.forced.value_or(Reason::kFaster)},
                                             waits ? Patience() : pace_.patience(), {device_});
  if (!done) return outcome_of({Reason::kWarmingUp}, variant.number);
  if (waits && round < tuning::kMostCures && shard.cure(*done, variant)) {
    return std::nullopt;
  }
  if (done->has_watchdog) pace_.note_watchdog();
  if (facts.counts) pace_.note_counter();
  Course course = Course::kGpu;
  if (done->decision.on_gpu()) {
    // Once the heap is written the shard must not go to the JVM, and a lost sample does no harm.
    attempt([&] { record_success(shard, match, *done); });
  } else {
    course = record_failure(shard, match, *done);
  }
  LambdaOutcome outcome = outcome_of(std::move(done->decision), variant.number, course);
  outcome.result = done->result;
  return outcome;
}

void ShardOffers::record_success(const LambdaCall& shard, const Match& match,
                                 const GpuOutcome& done) {
  const Demand demand = match.demand();
  const Phases& phases = done.decision.phases;
  const Host host = shard.engine.host();
  const Fit whole = shard.site.last_fit(match.variant->number);
  const bool is_longest = pace_.record_shard({demand, phases, done.decision.pieces, done.occupancy},
                                             whole.variant ? whole.demand() : demand, host);
  // DeviceArrays lie on one GPU.
  usable_gpus_ = match.sizes.residents > 0 ? 1 : shard.engine.runtime().usable_devices().size();
  shard.site.with_history([&](const SiteHistory& /*site*/) {
    KernelHistory& kernel = match.variant->history;
    kernels_gpu_time_ = kernel.gpu_time += Millis(phases.total_ms());
    if (!is_longest || nth_gpu_ > 0) return;
    record_join(kernel);
    const Nanos projected = pace_.kernel_time(progress_.count);
    if (!may_project(kernel, progress_, pace_.kernel_time(demand.count), projected)) return;
    record_shard(kernel, progress_.count, projected,
                 may_upload_coldly(kernel, demand)
                     ? host.link_slowness
                     : link_slowness_of(demand, phases, host, progress_.workers > 0));
  });
}

Course ShardOffers::record_failure(const LambdaCall& shard, const Match& match,
                                   const GpuOutcome& done) {
  if (done.cancelled == Cancellation::kRecalled) {
    pace_.record_setback();
    return pace_.gives_up() ? Course::kJvm : Course::kInShards;
  }
  const Demand demand = match.demand();
  const Nanos lost = shard.spent();
  bool goes_on = true;
  if (done.lacked_room()) {
    const std::size_t bytes =
        match.sizes.image_bytes + match.sizes.resident_written_bytes + demand.bytes_down;
    if (pace_.record_lack_of_room(demand.count, bytes)) return Course::kInShards;
  } else if (done.neared_watchdog()) {
    pace_.record_too_long(demand.count);
  } else {
    pace_.record_setback();
    goes_on = is_local_setback(done, *match.variant);
  }
  if (!pace_.has_finished_a_shard()) {
    shard.site.with_history([&](const SiteHistory& /*site*/) {
      record_join_in_vain(match.variant->history, done.decision, progress_.count, lost);
    });
  }
  if (!goes_on || pace_.gives_up()) return Course::kJvm;
  // The JVM should not idle while the GPU looks for a slow element.
  const bool calls_jvm = on_calling_thread_ && !shard.terms.forced && !done.neared_watchdog() &&
                         match.sizes.residents == 0;
  return calls_jvm ? Course::kShared : Course::kInShards;
}

}  // namespace offload
