#include <algorithm>
#include <map>
#include <utility>

#include "compiler/analysis/induction.hpp"
#include "compiler/passes/hoister.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

class InductionVariables : Immovable {
 public:
  InductionVariables(const Kernel& kernel, Function& function)
      : kernel_(kernel), function_(function), loops_(function) {
    for (const ValueId id : function.instructions()) note_uses(id);
  }

  /// The last values of an inner loop may be the steps of an outer one.
  void run() {
    for (const Loop* loop : loops_.inner_first()) {
      Hoister hoister(kernel_, function_, loops_, *loop);
      hoister.hoist_guarded(loop->header);
      for (const BlockId block : loops_.always_run(*loop)) hoister.hoist_pure(block);
      for (const ValueId id : function_.blocks[loop->header].parameters) join_steps(*loop, id);
      const std::optional<CountedLoop> counted = as_counted(function_, loops_, *loop);
      if (counted && !loop->exits_early) replace_last_values(*loop, *counted);
    }
  }

 private:
  /// Calls `visit` with each operand, and each argument of a terminator, and the block it goes to.
  template <class Visit>
  void for_each_use_by(ValueId id, const Visit& visit) {
    Value& user = function_[id];
    for_each_use(user, [&](ValueId& use) { visit(use, user.block); });
    if (user.effect() != Effect::kTerminator) return;
    for (Edge& edge : function_.blocks[user.block].edges) {
      for (ValueId& argument : edge.arguments) visit(argument, edge.to);
    }
  }

  void note_uses(ValueId user) {
    for_each_use_by(user, [&](ValueId use, BlockId to) {
      const Value& used = function_[use];
      const Loop* loop = loops_.around(used.block);
      if (used.op == Op::kParameter && loop != nullptr && !loops_.contains(*loop, to)) {
        later_users_[use].push_back(user);
      }
    });
  }

  /// Turns `k++; k += n` into one addition.
  void join_steps(const Loop& loop, ValueId variable) {
    const Type type = function_[variable].type;
    if ((type != Type::kInt && type != Type::kLong) ||
        as_induction(function_, loops_, loop, variable)) {
      return;
    }
    const auto is_invariant = [&](ValueId id) {
      return !loops_.contains(loop, function_[id].block);
    };
    std::vector<std::pair<Op, ValueId>> steps;
    for (ValueId at = incoming(function_, loop, variable).next; at != variable;) {
      const Value& value = function_[at];
      if (is_invariant(at) || (value.op != Op::kAdd && value.op != Op::kSub)) return;
      const std::size_t step = value.op == Op::kAdd && is_invariant(value.operands[0]) ? 0 : 1;
      if (!is_invariant(value.operands[step])) return;
      steps.emplace_back(value.op, value.operands[step]);
      at = value.operands[1 - step];
    }
    Builder before(function_, loop.preheader);
    ValueId sum = function_.constant(type, 0);
    for (const auto& [op, step] : steps) sum = before.apply(op, {sum, step});
    function_.blocks[loop.latch].edges[0].arguments[function_.position_of(variable)] =
        Builder(function_, loop.latch).apply(Op::kAdd, {variable, sum});
  }

  void replace_last_values(const Loop& loop, const CountedLoop& counted) {
    ValueId trips = kNone;
    for (const ValueId id : function_.blocks[loop.header].parameters) {
      const std::optional<Induction> variable = as_induction(function_, loops_, loop, id);
      if (!variable || !later_users_.contains(id)) continue;
      if (trips == kNone) trips = emit_trip_count(function_, loop, counted);
      Builder before(function_, loop.preheader);
      const ValueId last = emit_value_in(before, function_, *variable, trips);
      for (const ValueId user : later_users_.at(id)) {
        for_each_use_by(user, [&](ValueId& use, BlockId to) {
          if (use == id && !loops_.contains(loop, to)) use = last;
        });
      }
    }
  }

  const Kernel& kernel_;
  Function& function_;
  const Loops loops_;
  /// For the parameters in a loop, the instructions that use them after it.
  std::map<ValueId, std::vector<ValueId>> later_users_;
};

}  // namespace

void find_induction_variables(Kernel& kernel) {
  for (Function* function : kernel.functions()) InductionVariables(kernel, *function).run();
  simplify(kernel);
}

}  // namespace offload::compiler
