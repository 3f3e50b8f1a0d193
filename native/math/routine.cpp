#include "math/routine.hpp"

#include <algorithm>
#include <bitset>
#include <ranges>
#include <utility>

namespace offload::math {
namespace {

using Live = std::bitset<kMostVariables>;

void note_use(const Term& term, Live& live) {
  if (term.variable) live.set(*term.variable);
}

Live live_after(const Block& block, const std::vector<Live>& live_before) {
  Live live;
  if (block.exit >= Block::Exit::kJump) live |= live_before[block.next[0]];
  if (block.exit == Block::Exit::kBranch) live |= live_before[block.next[1]];
  note_use(block.value, live);
  return live;
}

/// Returns the steps that matter, and takes `live` from the block's end to its start.
std::vector<Step> needed_steps(const Block& block, Live& live) {
  std::vector<Step> needed;
  // The later step is the last reader of what it copies.
  bool ends_in_move = false;
  for (const Step& step : std::views::reverse(block.steps)) {
    if (!live[step.result]) continue;
    Step kept = step;
    if (ends_in_move && needed.back().a.variable == step.result) {
      kept.result = needed.back().result;
      needed.pop_back();
    }
    live.reset(step.result);
    ends_in_move = step.operation == OFFLOAD_OPERATION(copy) && !step.table && step.a.variable &&
                   !live[*step.a.variable];
    note_use(step.a, live);
    note_use(step.b, live);
    needed.push_back(kept);
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace

void remove_dead_steps(Routine& routine) {
  std::vector<Live> live_before(routine.blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t index = routine.blocks.size(); index-- > 0;) {
      Live live = live_after(routine.blocks[index], live_before);
      needed_steps(routine.blocks[index], live);
      changed |= std::exchange(live_before[index], live) != live;
    }
  }
  for (Block& block : routine.blocks) {
    Live live = live_after(block, live_before);
    block.steps = needed_steps(block, live);
  }
}

}  // namespace offload::math
