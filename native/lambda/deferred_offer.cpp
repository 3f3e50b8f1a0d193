#include "lambda/deferred_offer.hpp"

#include "lambda/kept_call.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {

std::optional<LambdaOutcome> offer_in_deferral(const LambdaCall& call) {
  if (!call.deferral->resume()) return std::nullopt;
  const std::size_t deferred = call.deferral->deferred_bytes();
  const Nanos leaving =
      cost_of_leaving(deferred, call.engine.host(), call.deferral->expected_write_back(deferred));
  KeptCall kept(call);
  for (int walks = 0; walks < tuning::kMostWalksToKeep; ++walks) {
    std::optional<Match> match = call.gather_known(
        call.terms.forced ? kForever : call.terms.expected_jvm_time + leaving, kept.keeping());
    if (!match || !match->staying.can_defer) break;
    Variant& variant = *match->variant;
    if (!call.terms.forced && !LambdaEngine::is_loaded(*variant.kernel)) break;
    LambdaFacts facts = call.facts_of(*match);
    facts.demand = steady_demand(facts.demand, match->staying, Keep::kResults);
    const auto [plan, cpu] = call.site.with_history([&](const SiteHistory& /*site*/) {
      LambdaPlan chosen = choose_side_in_deferral(variant.history, facts, leaving);
      if (chosen.course != Course::kGpu)
        record_leaving(variant.history, facts.demand.count, leaving);
      return std::pair(std::move(chosen), jvm_time_of(variant.history, facts));
    });
    if (plan.course != Course::kGpu) break;

    KeptCall::Run run = kept.run(*match, Keep::kResults, plan, cpu);
    if (run.brought == CallKeeping::Brought::kWalkAgain) continue;
    if (!run.done) break;
    attempt([&] {
      call.site.with_history([&](SiteHistory& site) {
        record_gpu_run(site, variant.history, run.done->decision, match->demand(), facts.host);
      });
    });
    const Course course = run.done->decision.on_gpu() ? Course::kGpu : Course::kJvm;
    LambdaOutcome outcome = outcome_of(std::move(run.done->decision), variant.number, course);
    outcome.result = run.done->result;
    outcome.is_logged = run.is_logged;
    return outcome;
  }
  return std::nullopt;
}

}  // namespace offload
