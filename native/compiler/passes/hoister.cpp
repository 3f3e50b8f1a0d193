#include "compiler/passes/hoister.hpp"

#include <algorithm>
#include <utility>

namespace offload::compiler {

Hoister::Hoister(const Kernel& kernel, Function& function, const Loops& loops, const Loop& loop)
    : kernel_(kernel), function_(function), loops_(loops), loop_(loop) {
  for (const BlockId block : loop.blocks) {
    if (loops.around(block) == &loop && loops.dominators().dominates(block, loop.latch)) continue;
    for (const ValueId id : function.blocks[block].code) {
      if (function[id].op != Op::kGuard) continue;
      const Value* test = &function[function[id].operands[0]];
      if (test->op == Op::kIsZero) test = &function[test->operands[0]];
      if (test->op == Op::kIsSet || test->op == Op::kHasClass) {
        checked_in_branches_.insert(test->operands[0]);
      }
    }
  }
}

bool Hoister::has_invariant_operands(const Value& value) const {
  bool all = true;
  for_each_use(value, [&](ValueId use) { all &= is_invariant(use); });
  return all;
}

bool Hoister::is_safe_anywhere(const Value& value) const {
  const bool divides = value.op == Op::kDiv || value.op == Op::kRem;
  return value.effect() == Effect::kPure ||
         (divides && function_.constant_of(value.operands[1]).value_or(0) != 0);
}

bool Hoister::move_if(bool wanted, ValueId id) {
  if (!wanted) return false;
  std::vector<ValueId>& code = function_.blocks[loop_.preheader].code;
  code.insert(code.end() - 1, id);
  function_[id].block = loop_.preheader;
  return true;
}

void Hoister::hoist_pure(BlockId block) {
  std::vector<ValueId>& code = function_.blocks[block].code;
  for (const ValueId id : std::exchange(code, {})) {
    const Value& value = function_[id];
    if (!move_if(is_safe_anywhere(value) && has_invariant_operands(value), id)) code.push_back(id);
  }
}

void Hoister::hoist_guarded(BlockId block, const std::function<bool(Value&, bool)>& adapt) {
  std::vector<ValueId>& code = function_.blocks[block].code;
  for (const ValueId id : std::exchange(code, {})) {
    Value& value = function_[id];
    const bool invariant = has_invariant_operands(value);
    if (move_if(invariant && is_safe_anywhere(value), id)) continue;

    const bool is_guard = value.op == Op::kGuard;
    blocked_ |= is_guard
                    ? kernel_.trap_kind(value) == Trap::Kind::kInitialiser
                    : kernel_.must_trap_in_place(function_) && kernel_.writes_device_array(value);
    const bool follows_its_guards = invariant && value.effect() == Effect::kPartial &&
                                    !checked_in_branches_.contains(value.operands[0]);
    const bool can_move = !blocked_ && (is_guard || follows_its_guards);
    if (can_move && adapt && adapt(value, invariant)) continue;
    if (!move_if(can_move && invariant, id)) code.push_back(id);
  }
}

}  // namespace offload::compiler
