#include "lambda/lambda_offer.hpp"

#include <string>

#include "lambda/deferred_offer.hpp"
#include "lambda/kept_call.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

/// A plan, and what it takes for granted.
struct Priced {
  LambdaPlan plan;
  Keep keep;
  /// With the demand of the later calls of a loop that keeps so much.
  LambdaFacts facts;
};

Priced plan_for(const LambdaCall& call, const Fit& fit) {
  const KernelHistory& kernel = fit.variant->history;
  LambdaFacts facts = call.facts_of(fit);
  const Demand whole = facts.demand;
  const Keep keep = call.site.keep_history()->with([&](const KeepHistory& history) {
    return choose_keep(history, fit.staying, facts.host, facts.forced.has_value());
  });
  facts.demand = steady_demand(whole, fit.staying, keep);
  const CallSizes sizes = fit.sizes.without(whole.bytes_up - facts.demand.bytes_up,
                                            whole.bytes_down - facts.demand.bytes_down);
  facts.keeps =
      facts.demand.bytes_up < whole.bytes_up || facts.demand.bytes_down < whole.bytes_down;
  LambdaPlan plan = call.site.with_history([&](const SiteHistory& /*site*/) {
    // Shards keep nothing.
    if (facts.keeps && !facts.forced) facts.shareable &= may_win(kernel, facts, whole);
    return choose_side(kernel, facts);
  });
  if (!plan.depends_on_readiness) return {std::move(plan), keep, facts};

  const auto failure = attempt([&] {
    const Readiness readiness = call.engine.readiness(*fit.variant->kernel, sizes);
    plan = call.site.with_history([&](const SiteHistory& /*site*/) {
      return given_readiness(std::move(plan), kernel, facts, readiness);
    });
    // The lower of the two, since the kernel's own time may be of a cold call.
    const Nanos cpu =
        std::min<Nanos>(Millis(plan.decision.estimates.cpu_ms), facts.expected_jvm_time);
    if (plan.wants_preparing) std::ignore = call.prepare_if_it_repays(fit, facts.demand, cpu);
  });
  return {failure ? LambdaPlan{*failure} : std::move(plan), keep, facts};
}

void note_course(const LambdaCall& call, const Fit& fit, const LambdaPlan& plan) {
  if (plan.course != Course::kShared || plan.decision.reason != Reason::kMeasuring) return;
  call.site.with_history([&](const SiteHistory& /*site*/) {
    record_shared_to_measure(fit.variant->history, fit.sizes.count);
  });
}

LambdaOutcome repeated(const Decision& decision, Nanos stands_for) {
  LambdaOutcome outcome = outcome_of(decision, kNoVariant);
  outcome.stands_for = stands_for;
  return outcome;
}

/// Settles a call by the site's last one, so that the JVM can start without waiting for a walk.
std::optional<LambdaOutcome> without_gathering(const LambdaCall& call) {
  const Fit last = call.site.last_fit();
  const Course uncertain = uncertain_course(
      call.request.is_shareable() && !call.terms.is_all_or_nothing, call.terms.expected_jvm_time);
  const Shortcut shortcut = call.site.with_history([&](SiteHistory& site) {
    const bool fits = last.variant != nullptr && !site.was_refused;
    record_jvm_total(site, fits ? &last.variant->history : nullptr, call.terms.jvm_total);
    return shortcut_for(site, call.request.count, uncertain, call.terms.may_use_device_arrays);
  });
  const std::optional<Decision>& standing = shortcut.standing;
  if (!shortcut.needs_forecast) {
    return standing ? std::optional(repeated(*standing, shortcut.stands_for)) : std::nullopt;
  }
  if (last.variant == nullptr) {
    return LambdaOutcome{.decision = {Reason::kWarmingUp}, .course = uncertain};
  }

  LambdaPlan forecast = plan_for(call, last).plan;
  if (forecast.course == Course::kShared) {
    note_course(call, last, forecast);
    return outcome_of(std::move(forecast.decision), kNoVariant, uncertain);
  }
  // A repeated decision is not timed, and so the back-off would only put the measurement off.
  if (standing && forecast.decision.reason == Reason::kMeasuring)
    return outcome_of(std::move(forecast.decision), last.variant->number);
  const bool has_become_ready =
      standing && standing->reason == Reason::kWarmingUp && forecast.course != Course::kJvm;
  if (!standing || has_become_ready) return std::nullopt;
  return repeated(*standing, std::min<Nanos>(shortcut.stands_for, tuning::kAskWhileWarmingUp));
}

Course course_after(const GpuOutcome& done, const Variant& variant, const LambdaFacts& facts) {
  if (facts.divisible && (done.lacked_room() || done.neared_watchdog())) return Course::kInShards;
  return is_local_setback(done, variant)
             ? uncertain_course(facts.shareable, facts.expected_jvm_time)
             : Course::kJvm;
}

/// Not before the site has spent `patience` on the GPU.
bool asks_for_look_ahead(const LambdaCall& call, const Match& match, Nanos patience = {}) {
  return match.staying.can_defer && call.site.keep_history()->with([&](KeepHistory& history) {
    return history.gpu_total >= patience && asks_for_look_ahead(history);
  });
}

/// For a call that has been walked, and that the JVM is to start.
LambdaOutcome leave_to_jvm(const LambdaCall& call, const Match& match, Priced priced) {
  Variant& variant = *match.variant;
  Decision& decision = priced.plan.decision;
  const bool has_lost = decision.reason == Reason::kCpuFaster && decision.problem.empty();
  const Demand whole = match.demand();
  const auto would_win = [&](const Demand& demand) {
    return has_lost && call.site.with_history([&](const SiteHistory& /*site*/) {
      return may_win(variant.history, priced.facts, demand);
    });
  };
  if (would_win(steady_demand(whole, match.staying, Keep::kResults))) {
    if (const std::string why = why_data_moves(call.site, match.staying); !why.empty())
      decision.problem = "the JVM is faster than the link; " + why;
  }
  const bool hopes = would_win(hoped_demand(whole, match.staying));
  const Nanos hoping = !hopes ? Nanos() : call.site.keep_history()->with([&](KeepHistory& history) {
    return back_off_while_hoping(history, match.time_taken);
  });
  call.site.with_history([&](SiteHistory& site) {
    if (hopes) return site.back_off.begin(decision, call.request.count, hoping);
    // A site's first few translations are not spent again, but those of one that keeps changing
    // are.
    const bool keeps_changing = variant.number > tuning::kUsualVariants;
    // A site that stays on the JVM seldom walks, and so its walks stay cold.
    const Nanos walk = decision.reason == Reason::kCpuFaster
                           ? match.time_taken
                           : std::min(match.walk_time, match.time_taken);
    record_look_in_vain(site, decision, call.request.count,
                        keeps_changing ? 2 * call.spent() : walk);
  });
  const bool may_get_gpu = hopes || priced.plan.depends_on_readiness;
  LambdaOutcome outcome = outcome_of(std::move(decision), variant.number, priced.plan.course);
  outcome.wants_look_ahead = may_get_gpu && asks_for_look_ahead(call, match);
  return outcome;
}

Nanos time_to_gather(const OfferTerms& terms, bool ends_deferral) {
  if (terms.forced || terms.may_use_device_arrays) return kForever;
  return terms.expected_jvm_time + (ends_deferral ? tuning::kWorthSharing : Nanos());
}

/// Only what lies in objects on the heap has a shadow.
const char* obstacle_to_dry_run(const OfferTerms& terms, const Match& match) {
  if (!terms.is_dry_run) return nullptr;
  if (match.variant->kernel->program().draws) return "it draws random numbers without a seed";
  const HeapImage& image = match.walk->image();
  for (std::size_t index = 0; index < image.objects.size(); ++index) {
    const HeapImage::Object& object = image.objects[index];
    const compiler::Node* node = match.walk->found()[index].node;
    if (!object.written) continue;
    if (object.kind == HeapImage::Kind::kResident) return "it writes to a DeviceArray";
    if (object.is_native) return "it writes outside the heap";
    if (node != nullptr && node->origin == compiler::Node::Origin::kStatics)
      return "it writes a static field";
  }
  return nullptr;
}

/// Gives nothing if the call must be gathered again, as when a class has been initialised. One that
/// `ends_deferral` has cost its neighbours a write-back.
std::optional<LambdaOutcome> try_once(const LambdaCall& call, KeptCall& kept, bool may_initialise,
                                      bool ends_deferral) {
  const OfferTerms& terms = call.terms;
  Match match = call.gather(time_to_gather(terms, ends_deferral), false, kept.keeping());
  Variant& variant = *match.variant;
  if (const char* obstacle = obstacle_to_dry_run(terms, match))
    return outcome_of({Reason::kExplained, obstacle}, variant.number);
  Priced priced = plan_for(call, match);
  const LambdaFacts& facts = priced.facts;
  note_course(call, match, priced.plan);
  if (ends_deferral && !facts.waits() && !facts.obstacle && !facts.refusal &&
      !LambdaEngine::is_loaded(*variant.kernel))
    call.engine.prepare_soon(variant.kernel, match.sizes);
  const Course planned = priced.plan.course;
  if (planned == Course::kJvm || planned == Course::kShared)
    return leave_to_jvm(call, match, std::move(priced));
  if (planned != Course::kGpu)
    return outcome_of(std::move(priced.plan.decision), variant.number, planned);

  const Nanos cpu = call.site.with_history([&](const SiteHistory& /*site*/) {
    return facts.forced ? kForever : jvm_time_of(variant.history, facts);
  });
  KeptCall::Run run = kept.run(match, priced.keep, std::move(priced.plan), cpu);
  if (run.brought != CallKeeping::Brought::kReady) return std::nullopt;
  std::optional<GpuOutcome>& done = run.done;
  if (!done) return outcome_of({Reason::kWarmingUp}, variant.number);
  if (may_initialise && facts.waits() && call.cure(*done, variant)) return std::nullopt;
  const bool on_gpu = done->decision.on_gpu();
  const Course course = on_gpu ? Course::kGpu : course_after(*done, variant, facts);
  bool wants_look_ahead = false;
  // Once the heap is written the call must not go to the JVM, and a lost sample does no harm.
  attempt([&] {
    if (course == Course::kInShards && done->lacked_room()) return;
    const Demand demand = match.demand();
    call.site.with_history([&](SiteHistory& site) {
      if (on_gpu && !may_upload_coldly(variant.history, demand))
        call.engine.note_transfers(demand, done->decision.phases);
      record_gpu_run(site, variant.history, done->decision, demand, facts.host);
    });
    wants_look_ahead =
        on_gpu && asks_for_look_ahead(call, match, facts.forced ? Nanos() : tuning::kColdLookAhead);
  });
  LambdaOutcome outcome = outcome_of(std::move(done->decision), variant.number, course);
  outcome.result = done->result;
  outcome.is_logged = run.is_logged;
  outcome.wants_look_ahead = wants_look_ahead;
  return outcome;
}

LambdaOutcome offer_afresh(const LambdaCall& call, bool ends_deferral) {
  const bool must_look =
      call.terms.forced || (ends_deferral && !call.site.with_history([](const SiteHistory& site) {
        return site.was_refused;
      }));
  if (auto outcome = must_look ? std::nullopt : without_gathering(call)) return *std::move(outcome);
  KeptCall kept(call);
  for (int round = 0;; ++round) {
    if (auto outcome = try_once(call, kept, round < tuning::kMostCures, ends_deferral))
      return *std::move(outcome);
  }
}

}  // namespace

LambdaOutcome offer_call(const LambdaCall& call) {
  return call.unless_refused([&]() -> LambdaOutcome {
    if (call.deferral == nullptr || !call.deferral->is_open()) return offer_afresh(call, false);
    if (auto outcome = offer_in_deferral(call)) return *std::move(outcome);
    if (call.deferral->settle()) return offer_afresh(call, true);
    return {{Reason::kDeviceFault,
             "the GPU has lost the results of earlier calls, which the JVM runs again"}};
  });
}

void report_jvm_time(LambdaSite& site, int variant, std::size_t count, Nanos time) {
  const Fit fit = site.last_fit(variant);
  if (fit.variant == nullptr) return;
  site.with_history([&](const SiteHistory& /*site*/) {
    fit.variant->history.model.record_cpu_time(count, time);
  });
}

}  // namespace offload
