#include "lambda/lambda_offer.hpp"

#include <string>

#include "lambda/lane_count.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

/// What a user may want to know of a kernel that compiles.
std::string caveat(const compiler::Compilation& compilation) {
  for (const compiler::TrapId id : compilation.stops()) {
    const compiler::Trap& trap = compilation.traps()[id];
    if (trap.kind != compiler::Trap::Kind::kException)
      return "; the JVM takes over where an element reaches " + trap.message;
  }
  return "";
}

Match gather(const LambdaCall& call) {
  const OfferTerms& terms = call.terms;
  return call.gather(terms.forced || terms.may_use_device_arrays ? kForever
                                                                 : terms.expected_jvm_time);
}

LambdaPlan plan_for(const LambdaCall& call, const Fit& fit, const LambdaFacts& facts) {
  const KernelHistory& kernel = fit.variant->history;
  LambdaPlan plan = call.site.with_history(
      [&](const SiteHistory& /*site*/) { return choose_side(kernel, facts); });
  if (!plan.depends_on_readiness) return plan;

  const auto failure = attempt([&] {
    const Readiness readiness = call.engine.readiness(*fit.variant->kernel, fit.sizes);
    plan = call.site.with_history([&](const SiteHistory& /*site*/) {
      return given_readiness(std::move(plan), kernel, facts, readiness);
    });
    // The lower of the two, since the kernel's own time may be of a cold call.
    const Nanos cpu =
        std::min<Nanos>(Millis(plan.decision.estimates.cpu_ms), facts.expected_jvm_time);
    if (plan.wants_preparing) std::ignore = call.prepare_if_it_repays(fit, cpu);
  });
  return failure ? LambdaPlan{*failure} : plan;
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

  LambdaPlan forecast = plan_for(call, last, call.facts_of(last));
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

/// Gives nothing if a class has been initialised, so that the call must be translated again.
std::optional<LambdaOutcome> try_once(const LambdaCall& call, bool may_initialise) {
  const Match match = gather(call);
  Variant& variant = *match.variant;
  const LambdaFacts facts = call.facts_of(match);
  LambdaPlan plan = plan_for(call, match, facts);
  note_course(call, match, plan);
  if (plan.course == Course::kJvm || plan.course == Course::kShared) {
    call.site.with_history([&](SiteHistory& site) {
      // A site's first few translations are not spent again, but those of one that keeps changing
      // are.
      const bool keeps_changing = variant.number > tuning::kUsualVariants;
      // A site that stays on the JVM seldom walks, and so its walks stay cold.
      const Nanos walk =
          plan.decision.reason == Reason::kCpuFaster ? match.time_taken : match.walk_time;
      record_look_in_vain(site, plan.decision, call.request.count,
                          keeps_changing ? 2 * call.spent() : walk);
    });
  }
  if (plan.course != Course::kGpu) {
    return outcome_of(std::move(plan.decision), variant.number, plan.course);
  }

  std::optional<GpuOutcome> done = call.run(match, std::move(plan.decision), plan.patience);
  if (!done) return outcome_of({Reason::kWarmingUp}, variant.number);
  if (may_initialise && facts.waits() && call.cure(*done, variant)) return std::nullopt;
  const bool on_gpu = done->decision.on_gpu();
  const Course course = on_gpu ? Course::kGpu : course_after(*done, variant, facts);
  // Once the heap is written the call must not go to the JVM, and a lost sample does no harm.
  attempt([&] {
    if (course == Course::kInShards && done->lacked_room()) return;
    call.site.with_history([&](SiteHistory& site) {
      if (on_gpu && !may_upload_coldly(variant.history, facts.demand))
        call.engine.note_transfers(facts.demand, done->decision.phases);
      record_gpu_run(site, variant.history, done->decision, facts.demand, facts.host);
    });
  });
  LambdaOutcome outcome = outcome_of(std::move(done->decision), variant.number, course);
  outcome.result = done->result;
  return outcome;
}

}  // namespace

LambdaOutcome offer_call(const LambdaCall& call) {
  return call.unless_refused([&] {
    if (auto outcome = call.terms.forced ? std::nullopt : without_gathering(call)) {
      return *std::move(outcome);
    }
    for (int round = 0;; ++round) {
      if (auto outcome = try_once(call, round < tuning::kMostCures)) {
        return *std::move(outcome);
      }
    }
  });
}

LambdaOutcome explain_call(const LambdaCall& call) {
  return call.unless_refused([&]() -> LambdaOutcome {
    const Match match = call.gather(kForever);
    const Variant& variant = *match.variant;
    const std::optional<Decision> obstacle = call.facts_of(match).obstacle;
    if (obstacle && obstacle->reason == Reason::kUntranslatable) {
      return outcome_of(*obstacle, variant.number);
    }
    const compiler::Program& program = variant.kernel->program();
    std::optional<Decision> decision = call.engine.compile_only(*variant.kernel);
    if (!decision || decision->reason != Reason::kUntranslatable) {
      const std::string remark = lane_remark(program);
      decision = {Reason::kExplained,
                  (decision ? "translated, but not compiled (" + decision->problem + ")"
                            : "translated and compiled") +
                      (remark.empty() ? "" : "; " + remark) + caveat(variant.compilation)};
    }
    LambdaOutcome outcome = outcome_of(*std::move(decision), variant.number);
    outcome.kernel_source = program.source;
    return outcome;
  });
}

std::optional<std::string> find_side_effect(const LambdaCall& call) {
  std::optional<std::string> effect;
  const LambdaOutcome outcome = call.unless_refused([&] {
    effect = call.gather(kForever).variant->compilation.side_effect();
    return outcome_of({Reason::kExplained}, kNoVariant);
  });
  if (outcome.decision.reason == Reason::kExplained) return effect;
  return outcome.decision.problem.empty() ? "there was no memory to look at it"
                                          : outcome.decision.problem;
}

void report_jvm_time(LambdaSite& site, int variant, std::size_t count, Nanos time) {
  const Fit fit = site.last_fit(variant);
  if (fit.variant == nullptr) return;
  site.with_history([&](const SiteHistory& /*site*/) {
    fit.variant->history.model.record_cpu_time(count, time);
  });
}

}  // namespace offload
