#include "compiler/analysis/reduction.hpp"

#include <algorithm>
#include <set>

#include "compiler/analysis/induction.hpp"

namespace offload::compiler {
namespace {

bool updates(const Value& value, ValueId variable) {
  const bool commutes = value.op == Op::kAdd || value.op == Op::kMul || value.op == Op::kLeast ||
                        value.op == Op::kGreatest || value.op == Op::kBitAnd ||
                        value.op == Op::kBitOr || value.op == Op::kBitXor;
  return (value.op == Op::kSub && value.operands[0] == variable) ||
         (commutes && std::ranges::count(value.operands, variable) > 0);
}

std::size_t uses_in(const Function& function, const Loops& loops, const Loop& loop,
                    const std::set<ValueId>& values) {
  std::size_t uses = 0;
  const auto count = [&](ValueId use) { uses += values.count(use); };
  for (const BlockId block : loop.blocks) {
    for (const ValueId id : function.blocks[block].code) for_each_use(function[id], count);
    for (const Edge& edge : function.blocks[block].edges) {
      if (loops.contains(loop, edge.to)) std::ranges::for_each(edge.arguments, count);
    }
  }
  return uses;
}

}  // namespace

std::optional<Reduction> as_reduction(const Function& function, const Loops& loops,
                                      const Loop& loop, ValueId variable) {
  Reduction found{variable};
  std::set<ValueId> chain{variable};
  std::size_t links = 0;
  for (std::vector pending{incoming(function, loop, variable).next}; !pending.empty(); ++links) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!chain.insert(id).second) continue;
    const Value& value = function[id];
    if (loops.around(value.block) != &loop || value.block == loop.header) return std::nullopt;
    if (value.op == Op::kParameter) {
      found.merges.push_back(id);
      const std::size_t index = function.position_of(id);
      for (const Edge* edge : edges_to(function, loops.dominators(), value.block)) {
        pending.push_back(edge->arguments[index]);
      }
    } else if (updates(value, variable) && (found.updates.empty() || value.op == found.op)) {
      found.op = value.op;
      found.updates.push_back(id);
    } else {
      return std::nullopt;
    }
  }
  const bool has_other_uses = uses_in(function, loops, loop, chain) != links + found.updates.size();
  return found.updates.empty() || has_other_uses ? std::nullopt : std::optional(found);
}

}  // namespace offload::compiler
