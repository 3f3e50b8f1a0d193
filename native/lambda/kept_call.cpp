#include "lambda/kept_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

using Brought = CallKeeping::Brought;

void add_remark(std::string& remarks, const std::string& more) {
  if (!more.empty()) remarks += (remarks.empty() ? "" : "; ") + more;
}

}  // namespace

std::string why_data_moves(LambdaSite& site, const Staying& staying) {
  std::string why;
  if (staying.obstacle != nullptr)
    why = "its inputs cannot stay on the card, since " + *staying.obstacle;
  if (!staying.can_defer) return why;
  site.keep_history()->with([&](const KeepHistory& history) {
    if (!history.loops && !history.obstacle.empty()) {
      add_remark(why, "its results cannot stay on the card, since " + history.obstacle);
    } else if (!history.early_end.empty()) {
      add_remark(why, "its results soon leave the card, since " + history.early_end);
    }
  });
  return why;
}

KeptCall::KeptCall(const LambdaCall& call) : call_(call) {
  if (call.store == nullptr) return;
  const bool loops = call.site.keep_history()->with([&](KeepHistory& history) {
    history.jvm_total = call.terms.jvm_total;
    return history.loops;
  });
  keeping_ = std::make_unique<CallKeeping>(
      *call.store, call.caller.heap(), call.deferral,
      loops || (call.deferral != nullptr && call.deferral->is_open()));
}

KeptCall::Run KeptCall::not_brought(Brought brought, bool has_opened) {
  if (has_opened) call_.deferral->abandon();
  if (has_opened && brought == Brought::kCannotDefer) {
    keeping_->give_up_deferring();
    const std::string obstacle = "they share objects with other data, or the GPU has no room";
    call_.site.keep_history()->with(
        [&](KeepHistory& history) { record_look_ahead(history, &obstacle); });
  }
  if (++walks_ >= tuning::kMostWalksToKeep) keeping_->give_up();
  return {brought};
}

KeptCall::Run KeptCall::run(Match& match, Keep keep, LambdaPlan plan, Nanos cpu) {
  if (!keeping_) return {.done = call_.run(match, std::move(plan.decision), plan.patience, {})};
  Deferral* deferral = call_.deferral;
  const bool opens = keep == Keep::kResults && !deferral->is_open();
  if (opens) deferral->open(call_.site.keep_history(), call_.terms.free_heap);
  const Demand whole = match.demand();
  if (whole.is_surveyed) call_.rehearse_keeping();
  Brought brought = Brought::kReady;
  if (auto failure = attempt([&] { brought = keeping_->bring(*match.walk, keep); })) {
    if (opens) deferral->abandon();
    return {.done = GpuOutcome{*std::move(failure)}};
  }
  if (brought != Brought::kReady) return not_brought(brought, opens);

  match.sizes = CallSizes::of(match.variant->kernel->program(), match.walk->image(), whole.count);
  match.walk_time -= keeping_->spared_walk();
  const bool writes = keeping_->writes_to_copies();
  if (writes) deferral->begin_writing();
  Run run{.done = call_.run(match, std::move(plan.decision), plan.patience,
                            {keeping_->device(), writes, [&] { return keeping_->confirm(); }})};
  if (run.done && run.done->cancelled == Cancellation::kStaleCopy)
    return not_brought(Brought::kWalkAgain, opens);
  if (!run.done || !run.done->decision.on_gpu()) {
    if (opens) deferral->close();
    return run;
  }
  if (writes) deferral->end_writing();
  run.is_logged = writes;
  // The call has run, and a lost account does no harm.
  attempt([&] { note_success(match, whole, keep, cpu, *run.done); });
  return run;
}

void KeptCall::note_success(const Match& match, const Demand& whole, Keep keep, Nanos cpu,
                            GpuOutcome& done) {
  const Host host = call_.engine.host();
  Nanos transfers = LambdaModel::transfer_time(whole, host) * host.link_slowness;
  // A deferral's write-backs count at their real cost, and so must those that it has spared.
  if (keep == Keep::kResults)
    transfers = std::max(transfers, call_.deferral->expected_write_back(whole.bytes_down));
  const Nanos without_keeping = whole.walk + Millis(done.decision.phases.sort_ms) + transfers;
  const Nanos gain = std::min(cpu, without_keeping) - call_.spent();
  if (keep == Keep::kResults) call_.deferral->note_call(gain, match.demand().bytes_down);
  call_.site.keep_history()->with([&](KeepHistory& history) {
    history.gpu_total += call_.spent();
    if (keeping_->device()) history.hopes_in_vain = 0;
    if (keeping_->device() && keep != Keep::kResults) history.balance += gain;
  });
  const std::size_t saved = keeping_->note_success();
  profile::WorkScope::note({.saved = saved});
  if (saved > 0)
    add_remark(done.decision.remark, fmt::format("{:.1f} MiB stayed on the card", in_mib(saved)));
  const Staying unexplained = keep == Keep::kResults ? Staying{.can_defer = true} : match.staying;
  add_remark(done.decision.remark, why_data_moves(call_.site, unexplained));
}

}  // namespace offload
