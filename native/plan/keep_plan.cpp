#include "plan/keep_plan.hpp"

#include <algorithm>
#include <utility>

#include "plan/tuning.hpp"

namespace offload {
namespace {

Load spared_by(const Staying& staying, Keep keep) {
  Load spared;
  if (keep >= Keep::kInputs) spared += staying.unchanged;
  if (keep >= Keep::kResults)
    ((spared += staying.unknown) += staying.looping) += staying.unprovable;
  return spared;
}

Demand without(Demand demand, const Load& load) {
  const auto take = [](auto& from, auto part) { from -= std::min(from, part); };
  take(demand.bytes_up, load.bytes_up);
  take(demand.bytes_down, load.bytes_down);
  take(demand.arrays_up, load.arrays_up);
  take(demand.arrays_down, load.arrays_down);
  take(demand.walk, load.walk);
  return demand;
}

/// What is only written goes up too, and a graph is gone through again to find its pages.
Nanos first_cost(const Load& load, const Host& host) {
  const Demand moved{.bytes_up = std::max(load.bytes_up, load.bytes_down),
                     .bytes_down = load.bytes_down,
                     .arrays_up = load.arrays_up,
                     .arrays_down = load.arrays_down};
  return LambdaModel::transfer_time(moved, host) * host.link_slowness +
         load.walk * tuning::kWalksToKeep;
}

void fail_look_ahead(KeepHistory& history, std::string obstacle) {
  history.loops = false;
  history.obstacle = std::move(obstacle);
  history.calls_without_look_ahead =
      (1 << std::min(history.look_aheads_in_vain++, tuning::kMostLookAheadDoublings)) - 1;
}

}  // namespace

Load& Load::operator+=(const Load& more) {
  bytes_up += more.bytes_up;
  bytes_down += more.bytes_down;
  arrays_up += more.arrays_up;
  arrays_down += more.arrays_down;
  walk += more.walk;
  return *this;
}

Demand steady_demand(Demand whole, const Staying& staying, Keep keep) {
  return without(whole, spared_by(staying, keep) += staying.there);
}

Demand hoped_demand(const Demand& whole, const Staying& staying) {
  if (staying.can_defer) return steady_demand(whole, staying, Keep::kResults);
  return without(steady_demand(whole, staying, Keep::kInputs), staying.unknown);
}

Keep choose_keep(const KeepHistory& history, const Staying& staying, const Host& host,
                 bool is_forced) {
  const Nanos total = history.jvm_total + history.gpu_total;
  const auto can_afford = [&](Keep keep) {
    const Nanos cost = first_cost(spared_by(staying, keep), host);
    const Nanos always = std::max<Nanos>(tuning::kAlwaysAtRisk, cost * tuning::kFirstCostsAtRisk);
    const Nanos at_risk =
        std::min(total * tuning::kEarlyShareAtRisk, always + total * tuning::kLateShareAtRisk);
    return is_forced || cost <= history.balance + at_risk;
  };
  const bool backs_off = !is_forced && total < history.defers_from;
  if (staying.can_defer && history.loops && !backs_off && can_afford(Keep::kResults))
    return Keep::kResults;
  return staying.unchanged.bytes_up > 0 && can_afford(Keep::kInputs) ? Keep::kInputs
                                                                     : Keep::kWhatIsThere;
}

void record_losses(KeepHistory& history, const Staying& staying) {
  history.balance -= tuning::kTimePerRewrittenByte * static_cast<double>(staying.lost_bytes);
}

bool asks_for_look_ahead(KeepHistory& history) {
  if (history.loops) return false;
  if (history.calls_without_look_ahead == 0) return true;
  --history.calls_without_look_ahead;
  return false;
}

void record_look_ahead(KeepHistory& history, const std::string* obstacle) {
  if (obstacle != nullptr) return fail_look_ahead(history, *obstacle);
  history.loops = true;
  history.obstacle.clear();
}

void record_deferral(KeepHistory& history, std::size_t calls, Nanos gain, bool is_lost,
                     std::string obstacle) {
  history.balance += gain;
  history.defers_from = history.jvm_total + history.gpu_total - gain * tuning::kBackOffAfterSetback;
  history.early_end = calls < tuning::kFewDeferredCalls ? obstacle : "";
  if (is_lost) return fail_look_ahead(history, "the GPU has failed, or a kernel has trapped");
  if (calls < 2 && !obstacle.empty()) return fail_look_ahead(history, std::move(obstacle));
  if (calls >= 2) history.look_aheads_in_vain = 0;
}

Nanos back_off_while_hoping(KeepHistory& history, Nanos spent) {
  const int doublings = std::min(2 * history.hopes_in_vain++, tuning::kMostDoublings);
  return spent * std::min((1 << doublings) - 1.0, 1 / tuning::kShareForWalking);
}

Nanos cost_of_leaving(std::size_t deferred_bytes, const Host& host, Nanos write_back) {
  return std::max(first_cost({deferred_bytes, deferred_bytes}, host), 2 * write_back);
}

Nanos time_between_write_backs(std::size_t deferred_bytes) {
  const Nanos each(static_cast<double>(deferred_bytes) * tuning::kDownloadSlowness /
                   tuning::kLinkRate);
  return std::max<Nanos>(tuning::kBetweenWriteBacks, each / tuning::kShareForWriteBacks);
}

}  // namespace offload
