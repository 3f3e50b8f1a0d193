#include "compiler/analysis/loops.hpp"

#include <algorithm>
#include <ranges>

namespace offload::compiler {

bool lies_in(const Loop* inner, const Loop& outer) {
  while (inner != nullptr && inner != &outer) inner = inner->outer;
  return inner != nullptr;
}

Loops::Loops(const Function& function) : dominators_(function), around_(function.blocks.size()) {
  for (const BlockId block : std::views::reverse(dominators_.order())) find_loop(block);
  for (Loop& loop : std::views::reverse(loops_)) loop.depth = depth_of(loop.outer) + 1;
  for (const BlockId block : dominators_.order()) describe(function, block);
  sort_inner_first();
}

/// The loops that lie in it have been found.
void Loops::find_loop(BlockId header) {
  Loop found{header};
  std::vector<BlockId> pending;
  for (const BlockId from : dominators_.predecessors(header)) {
    if (dominators_.dominates(header, from)) {
      pending.push_back(found.latch = from);
    } else {
      found.preheader = from;
      reducible_ &= !dominators_.retreats(from, header);
    }
  }
  if (pending.empty()) return;

  Loop& loop = *(around_[header] = &loops_.emplace_back(found));
  while (!pending.empty()) {
    BlockId block = pending.back();
    pending.pop_back();
    if (const Loop* known = around_[block]) {
      while (known->outer != nullptr) known = known->outer;
      if (known == &loop) continue;
      block = known->header;
      around_[block]->outer = &loop;
    } else {
      around_[block] = &loop;
    }
    const std::vector<BlockId>& earlier = dominators_.predecessors(block);
    pending.insert(pending.end(), earlier.begin(), earlier.end());
  }
}

void Loops::describe(const Function& function, BlockId block) {
  for (const Loop* next = around_[block]; next != nullptr; next = next->outer) {
    Loop& loop = *around_[next->header];
    loop.blocks.push_back(block);
    const auto leaves = [&](const Edge& edge) { return !contains(loop, edge.to); };
    loop.exits_early |=
        block != loop.header && std::ranges::any_of(function.blocks[block].edges, leaves);
  }
}

void Loops::sort_inner_first() {
  std::vector<std::vector<const Loop*>> inner(around_.size());
  std::vector<const Loop*> pending;
  for (const Loop& loop : std::views::reverse(loops_)) {
    (loop.outer == nullptr ? pending : inner[loop.outer->header]).push_back(&loop);
  }
  while (!pending.empty()) {
    const Loop* loop = inner_first_.emplace_back(pending.back());
    pending.pop_back();
    pending.insert(pending.end(), inner[loop->header].begin(), inner[loop->header].end());
  }
  std::ranges::reverse(inner_first_);
}

std::vector<BlockId> Loops::always_run(const Loop& loop) const {
  std::vector<BlockId> blocks;
  for (BlockId block = loop.latch; block != loop.header; block = dominators_.immediate(block)) {
    if (around(block) == &loop) blocks.push_back(block);
  }
  blocks.push_back(loop.header);
  std::ranges::reverse(blocks);
  return blocks;
}

bool has_inner_loops(const Loops& loops, const Loop& loop) {
  return std::ranges::any_of(loop.blocks,
                             [&](BlockId block) { return loops.around(block) != &loop; });
}

}  // namespace offload::compiler
