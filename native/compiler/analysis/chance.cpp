#include "compiler/analysis/chance.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/analysis/dominators.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

/// The values that are worked out from random numbers, and if asked, those that they choose
/// between.
class Taint : Immovable {
 public:
  Taint(const Function& function, bool follows_branches)
      : function_(function), follows_branches_(follows_branches), values_(function.values.size()) {
    const std::vector<BlockId> order = function.reverse_postorder();
    while (std::exchange(grew_, false)) {
      for (const BlockId block : order) visit(block);
    }
  }

  [[nodiscard]] bool has(ValueId id) const { return values_[id]; }
  [[nodiscard]] bool follows_a_choice(BlockId block) const { return after_choice_.contains(block); }

 private:
  void add(ValueId id) {
    grew_ |= !values_[id];
    values_[id] = true;
  }

  void visit(BlockId block_id) {
    const Block& block = function_.blocks[block_id];
    for (const ValueId id : block.code) {
      const Value& value = function_[id];
      const bool is_chosen =
          follows_a_choice(block_id) && (value.op == Op::kSend || value.writes.nodes != nullptr);
      if (value.op != Op::kRandom && !is_chosen &&
          std::ranges::none_of(value.operands, [&](ValueId use) { return has(use); }) &&
          (value.reads.nodes == nullptr || !value.reads.nodes->meets(nodes_)) &&
          (value.op != Op::kReceive || !variables_.contains(value.immediate)))
        continue;
      add(id);
      if (value.writes.nodes != nullptr) grew_ |= nodes_.insert(*value.writes.nodes);
      if (value.op == Op::kSend) grew_ |= variables_.insert(value.immediate).second;
    }
    for (const Edge& edge : block.edges) {
      if (follows_branches_ && (follows_a_choice(block_id) || has(block.code.back())))
        grew_ |= after_choice_.insert(edge.to).second;
      for (std::size_t index = 0; index < edge.arguments.size(); ++index) {
        if (has(edge.arguments[index]) || follows_a_choice(edge.to))
          add(function_.blocks[edge.to].parameters[index]);
      }
    }
  }

  const Function& function_;
  const bool follows_branches_;
  std::set<BlockId> after_choice_;
  std::vector<bool> values_;
  NodeSet nodes_;
  std::set<std::int64_t> variables_;
  bool grew_ = true;
};

}  // namespace

std::optional<TrapId> stop_by_chance(const Kernel& kernel) {
  const Taint taint(kernel.run, false);
  for (const ValueId id : kernel.run.instructions()) {
    const Value& value = kernel.run[id];
    if (value.op == Op::kGuard && kernel.trap_kind(value) == Trap::Kind::kUnsupported &&
        taint.has(value.operands[0]))
      return value.number();
  }
  return std::nullopt;
}

std::set<TrapId> traps_by_chance(const Function& function) {
  const Taint taint(function, true);
  const Dominators dominators(function);
  const auto is_always_run = [&](BlockId block) {
    return std::ranges::all_of(dominators.order(), [&](BlockId end) {
      return !function.blocks[end].edges.empty() || dominators.dominates(block, end);
    });
  };
  // Those with no place in the code.
  std::set<TrapId> traps{java::kDeferredBounds, java::kArenaFull, java::kLoopWraps,
                         java::kLoopRunsOn};
  for (const ValueId id : function.instructions()) {
    const Value& value = function[id];
    if (value.op != Op::kGuard && value.op != Op::kTrap) continue;
    if (taint.has(id) || value.predicate != kNone ||
        (taint.follows_a_choice(value.block) && !is_always_run(value.block)))
      traps.insert(value.number());
  }
  return traps;
}

}  // namespace offload::compiler
