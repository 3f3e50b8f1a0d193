#include "lambda/lambda_offer.hpp"

#include <new>
#include <string>

#include "lambda/lane_count.hpp"
#include "lambda/resident_holds.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

using compiler::Trap;

std::optional<Decision> obstacle_of(const compiler::Compilation& compilation) {
  const Trap* obstacle = compilation.obstacle();
  if (obstacle == nullptr) return std::nullopt;
  const bool passes = obstacle->kind == Trap::Kind::kInitialiser;
  return Decision{passes ? Reason::kWarmingUp : Reason::kUntranslatable,
                  "no path avoids " + obstacle->message};
}

/// Returns whether the class is now initialised.
bool initialise(compiler::Class& type, const Variant& user) {
  // The lambda may catch the error. Elements that come to the class later get one too.
  user.classes->initialise(type, user.compilation.has_handlers());
  return type.is_initialised();
}

/// What a user may want to know of a kernel that compiles.
std::string caveat(const compiler::Compilation& compilation) {
  for (const compiler::TrapId id : compilation.stops()) {
    const Trap& trap = compilation.traps()[id];
    if (trap.kind != Trap::Kind::kException)
      return "; the JVM runs any call that reaches " + trap.message;
  }
  return "";
}

LambdaOutcome outcome_of(Decision decision, int variant) {
  const bool translated = decision.reason != Reason::kUntranslatable;
  return {std::move(decision), variant, translated};
}

}  // namespace

template <class Action>
LambdaOutcome LambdaOffer::unless_refused(const Action& action) {
  Decision decision;
  try {
    return action();
  } catch (const compiler::Refusal& refusal) {
    decision = {Reason::kUntranslatable, refusal.what()};
  } catch (const compiler::Unsupported& construct) {
    decision = {Reason::kUntranslatable, std::string("no path avoids ") + construct.what()};
  } catch (const WalkTooLong&) {
    decision = {Reason::kCpuFaster,
                "the JVM would finish before the call's objects were all found"};
  } catch (const std::bad_alloc&) {
    decision = {Reason::kHostMemory};
  } catch (const DeviceError& error) {
    decision = error.decision();
  } catch (const std::system_error& error) {
    decision = for_want_of_a_thread(error);
  }
  const Nanos spent = Clock::now() - start_;
  site_.with_history(
      [&](SiteHistory& site) { record_refusal(site, decision, request_.count, spent); });
  return {std::move(decision)};
}

LambdaOutcome LambdaOffer::decide() {
  if (auto repeated = standing()) return outcome_of(*std::move(repeated), kUnseen);
  return unless_refused([&] {
    for (int round = 0;; ++round) {
      const bool may_initialise = round < tuning::kMostInitialisations && !terms_.holds_arrays;
      if (auto outcome = try_once(may_initialise)) return *std::move(outcome);
    }
  });
}

LambdaOutcome LambdaOffer::explain() {
  return unless_refused([&]() -> LambdaOutcome {
    const Match match = gather();
    const Variant& variant = *match.variant;
    const std::optional<Decision> obstacle = obstacle_of(variant.compilation);
    if (obstacle && obstacle->reason == Reason::kUntranslatable) {
      return outcome_of(*obstacle, variant.number);
    }
    const compiler::Program& program = variant.kernel->program();
    std::optional<Decision> decision = engine_.compile_only(*variant.kernel);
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

std::optional<int> LambdaOffer::look() {
  if (standing()) return kNotLookedAt;
  const LambdaOutcome outcome = unless_refused([&]() -> LambdaOutcome {
    try {
      const int number = gather().variant->number;
      return outcome_of({}, number);
    } catch (const WalkTooLong&) {
      return outcome_of({}, kNotLookedAt);
    }
  });
  return outcome.variant == kNotLookedAt ? std::nullopt : std::optional(outcome.variant);
}

std::optional<Decision> LambdaOffer::standing() const {
  return site_.with_history([&](const SiteHistory& site) {
    return standing_decision(site, request_.count, terms_.forced.has_value());
  });
}

Match LambdaOffer::gather() {
  Match match = site_.match(request_.pipeline, caller_,
                            {caller_.heap(), request_.first, request_.count,
                             terms_.expected_jvm_time, engine_.runtime().host_memory()});
  if (request_.on_one_thread && request_.count > 1 && !match.walk->elements_are_independent()) {
    throw compiler::Refusal(
        "the stream's pool runs it on one thread, and on a GPU its elements might race; give the "
        "pool more threads, or let element i write only index i of arrays");
  }
  return match;
}

std::optional<LambdaOutcome> LambdaOffer::try_once(bool may_initialise) {
  const Match match = gather();
  Variant& variant = *match.variant;
  LambdaFacts facts{.demand = match.demand(),
                    .host = engine_.host(),
                    .forced = terms_.forced,
                    .uses_device_arrays = !match.walk->image().residents().empty(),
                    .obstacle = obstacle_of(variant.compilation)};
  if (!facts.waits()) facts.refusal = engine_.refusal(*variant.kernel, request_.count);
  Decision planned = plan(match, facts);
  if (!planned.on_gpu()) {
    site_.with_history(
        [&](SiteHistory& site) { record_walk_in_vain(site, planned, facts.demand); });
    return outcome_of(std::move(planned), variant.number);
  }

  std::optional<GpuOutcome> done = run(match, std::move(planned));
  if (!done) return outcome_of({Reason::kWarmingUp}, variant.number);
  if (done->trap) {
    const Trap& trap = variant.compilation.traps().at(*done->trap);
    // An element has got this far, so the JVM would initialise the class too.
    if (trap.awaited != nullptr && may_initialise && facts.waits() &&
        initialise(*trap.awaited, variant)) {
      return std::nullopt;
    }
    done->decision.problem = "the kernel met " + trap.message;
  }
  if (done->decision.on_gpu()) engine_.note_transfers(facts.demand, done->decision.phases);
  // Once the heap is written the call must not go to the JVM, and a lost sample does no harm.
  attempt([&] {
    site_.with_history([&](SiteHistory& /*site*/) {
      record_gpu_run(variant.history, done->decision, facts.demand, facts.host);
    });
  });
  LambdaOutcome outcome = outcome_of(std::move(done->decision), variant.number);
  outcome.result = done->result;
  return outcome;
}

Decision LambdaOffer::plan(const Match& match, const LambdaFacts& facts) {
  const Variant& variant = *match.variant;
  LambdaPlan plan = site_.with_history(
      [&](const SiteHistory& /*site*/) { return choose_side(variant.history, facts); });
  if (!plan.if_ready) return std::move(plan.decision);
  const Verdict verdict = *plan.if_ready;
  const auto failure = attempt([&] {
    const Nanos wait = setup_time(engine_.readiness(*variant.kernel, match.sizes));
    plan.decision = verdict.decision_after(wait);
    if (!plan.decision.on_gpu() && plan.worth_preparing) {
      engine_.prepare_soon(variant.kernel, match.sizes);
    }
  });
  return failure.value_or(plan.decision);
}

std::optional<GpuOutcome> LambdaOffer::run(const Match& match, Decision plan) {
  ResidentHolds holds(caller_);
  if (!holds.acquire(*match.walk)) {
    if (holds.met_busy_array()) return std::nullopt;
    return GpuOutcome{{Reason::kDeviceMemory,
                       "a DeviceArray of the call is not on the GPU, or the JVM is sorting it"}};
  }
  const std::unique_ptr<HeapAccess> heap = caller_.access(*match.walk);
  GpuOutcome done =
      engine_.run(*match.variant->kernel, std::move(plan),
                  {request_, match.sizes, match.walk->image(), *heap, caller_}, holds.device());
  if (done.decision.on_gpu()) holds.note_written();
  return done;
}

bool report_jvm_time(LambdaEngine& engine, LambdaSite& site, const JvmTime& report) {
  Fit fit = site.last_fit(report.variant);
  const bool can_run = fit.variant != nullptr && fit.variant->compilation.obstacle() == nullptr;
  KernelHistory* history = can_run ? &fit.variant->history : nullptr;
  if (report.finished) {
    site.with_history(
        [&](SiteHistory& known) { record_jvm_run(known, history, report.count, report.time); });
  }
  if (!can_run || !engine.can_prepare(*fit.variant->kernel)) return true;

  fit.sizes.count = report.count;
  const bool worth = site.with_history([&](const SiteHistory& /*known*/) {
    return worth_preparing(*history, fit.demand(), engine.host(), report.time, report.finished);
  });
  if (worth) attempt([&] { engine.prepare_soon(fit.variant->kernel, fit.sizes); });
  return worth;
}

}  // namespace offload
