#include <algorithm>
#include <utility>

#include "compiler/analysis/induction.hpp"
#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

/// Only the heap's primitive arrays and the device arrays have a spare element to clamp to.
bool can_defer(const Kernel& kernel, const Function& function, const Value& guard,
               const Value& load) {
  if (guard.op != Op::kGuard || load.op != Op::kLoad || load.type == Type::kReference ||
      guard.predicate != kNone || load.predicate != kNone) {
    return false;
  }
  const Value& test = function[guard.operands[0]];
  return test.op == Op::kInBounds && test.operands == load.operands &&
         std::ranges::all_of(kernel.nodes(load.reads), &Node::is_shared);
}

/// Returns whether it found any.
bool clamp_loads(const Kernel& kernel, Function& function) {
  bool found = false;
  for (const BlockId block : function.reverse_postorder()) {
    std::vector<ValueId>& code = function.blocks[block].code;
    for (const ValueId id : std::exchange(code, {})) {
      if (!code.empty() && can_defer(kernel, function, function[code.back()], function[id])) {
        code.pop_back();
        function[id].op = Op::kClampedLoad;
        found = true;
      }
      code.push_back(id);
    }
  }
  return found;
}

/// A wrong value must not set the length of a loop, or keep one going.
bool leads_into_a_loop(const Function& function, const Loops& loops, BlockId from, BlockId to) {
  const Loop* loop = loops.around(to);
  if (loop == nullptr || loop->header != to) return loops.dominators().retreats(from, to);
  // One run takes only a few iterations of such a loop.
  if (from == loop->preheader) return function.terminator(to).op != Op::kSpreadKept;
  const std::optional<CountedLoop> counted = as_counted(function, loops, *loop);
  return !counted || counted->can_wrap;
}

void add_settles(const Kernel& kernel, Function& function) {
  const Loops loops(function);
  for (const BlockId id : loops.dominators().order()) {
    Block& block = function.blocks[id];
    const bool enters_loop = std::ranges::any_of(block.edges, [&](const Edge& edge) {
      return leads_into_a_loop(function, loops, id, edge.to);
    });
    for (const ValueId instruction : std::exchange(block.code, {})) {
      const Value& value = function[instruction];
      // What goes into a device array stays there, even after a trap.
      if ((value.op == Op::kStore && kernel.writes_device_array(value)) ||
          value.op == Op::kPutBack || value.op == Op::kRecurse || value.op == Op::kReturn ||
          value.op == Op::kDrop || (enters_loop && value.effect() == Effect::kTerminator)) {
        function.append(id, {.op = Op::kSettle, .site = value.site});
      }
      block.code.push_back(instruction);
    }
  }
}

}  // namespace

void defer_guards(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    if (!clamp_loads(kernel, *function)) continue;
    add_settles(kernel, *function);
    remove_dead_code(*function);
  }
}

}  // namespace offload::compiler
