#include "lambda/explanation.hpp"

#include "lambda/lane_count.hpp"

namespace offload {
namespace {

/// Cold code and initialisers trap only until the site is translated again.
std::string first_unsupported(const compiler::Compilation& compilation) {
  for (const compiler::TrapId id : compilation.stops()) {
    const compiler::Trap& trap = compilation.traps()[id];
    if (trap.kind == compiler::Trap::Kind::kUnsupported) return trap.message;
  }
  return "";
}

LambdaOutcome appraisal_of(const LambdaCall& call, const Match& match) {
  const Variant& variant = *match.variant;
  const std::optional<Decision> obstacle = call.facts_of(match).obstacle;
  if (obstacle && obstacle->reason == Reason::kUntranslatable)
    return outcome_of(*obstacle, variant.number);
  if (const compiler::Trap* trap = obstacle ? nullptr : variant.compilation.obstacle_in_loops()) {
    return outcome_of({Reason::kTrap, "no path through its loops avoids " + trap->message},
                      variant.number);
  }
  Decision decision{Reason::kExplained, obstacle ? variant.compilation.obstacle()->message
                                                 : first_unsupported(variant.compilation)};
  decision.remark = lane_remark(variant.kernel->program());
  LambdaOutcome outcome = outcome_of(std::move(decision), variant.number);
  outcome.demand = match.demand();
  return outcome;
}

}  // namespace

LambdaOutcome appraise_call(const LambdaCall& call) {
  return call.unless_refused([&] { return appraisal_of(call, call.gather(kForever)); });
}

LambdaOutcome explain_call(const LambdaCall& call) {
  return call.unless_refused([&]() -> LambdaOutcome {
    const Match match = call.gather(kForever);
    LambdaOutcome outcome = appraisal_of(call, match);
    if (outcome.decision.reason != Reason::kExplained) return outcome;
    const LambdaKernel& kernel = *match.variant->kernel;
    const std::optional<Decision> failure = call.engine.compile_only(kernel);
    if (failure && failure->reason == Reason::kUntranslatable) {
      outcome = outcome_of(*failure, outcome.variant);
    } else {
      const Decision& found = outcome.decision;
      std::string words = failure ? "translated, but not compiled (" + failure->problem + ")"
                                  : "translated and compiled";
      if (!found.problem.empty())
        words += ", but the kernel traps if any element reaches " + found.problem;
      if (!found.remark.empty()) words += "; " + found.remark;
      outcome.decision = {Reason::kExplained, std::move(words)};
    }
    outcome.kernel_source = kernel.program().source;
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

}  // namespace offload
