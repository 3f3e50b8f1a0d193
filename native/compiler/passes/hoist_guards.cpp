#include <algorithm>

#include "compiler/analysis/induction.hpp"
#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/hoister.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

// Of the expression for an index.
constexpr int kDeepestIndex = 8;

/// A counted loop with no other exit runs each guard that dominates its latch, unless it traps
/// first. After any trap the JVM runs the call, so it makes no difference which is met.
class GuardHoisting : Immovable {
 public:
  GuardHoisting(const Kernel& kernel, Function& function, const Loops& loops, const Loop& loop,
                const CountedLoop& counted)
      : function_(function),
        loops_(loops),
        loop_(loop),
        hoister_(kernel, function, loops, loop),
        before_(function, loop.preheader),
        trips_(emit_trip_count(function, loop, counted)) {}

  void run() {
    const auto adapt = [&](Value& value, bool invariant) {
      if (!invariant) return check_all_indices(value);
      require_an_iteration(value);
      return false;
    };
    for (const BlockId block : loops_.always_run(loop_)) {
      if (block == loop_.header) {
        hoister_.hoist_guarded(block);
      } else {
        hoister_.hoist_guarded(block, adapt);
      }
    }
  }

 private:
  /// The value in iteration `n` is `first + stride * n`.
  struct Line {
    ValueId first;
    ValueId stride;
  };

  void require_an_iteration(Value& value) {
    if (function_.constant_of(trips_).value_or(0) != 0) return;
    value.predicate =
        value.predicate == kNone
            ? trips_
            : before_.int_of(Op::kSelect, {trips_, value.predicate, before_.number(0)});
  }

  bool check_all_indices(const Value& guard) {
    const Value& test = function_[guard.operands[0]];
    if (test.op != Op::kInBounds || !hoister_.is_invariant(test.operands[0]) ||
        (guard.predicate != kNone && !hoister_.is_invariant(guard.predicate))) {
      return false;
    }
    const std::optional<Line> index = line_of(test.operands[1], kDeepestIndex);
    if (!index) return false;
    Value hoisted = guard;
    hoisted.operands = {before_.int_of(Op::kStaysInBounds,
                                       {test.operands[0], index->first, index->stride, trips_})};
    function_.insert_before_terminator(loop_.preheader, std::move(hoisted));
    return true;
  }

  std::optional<Line> line_of(ValueId id, int depth) {
    if (hoister_.is_invariant(id)) return Line{id, before_.number(0)};
    const Value& value = function_[id];
    if (value.op == Op::kIteration) return Line{before_.number(0), before_.number(1)};
    if (const auto variable = as_induction(function_, loops_, loop_, id)) {
      return Line{variable->start, variable->step};
    }
    const bool adds = value.op == Op::kAdd || value.op == Op::kSub;
    if (depth == 0 || (!adds && value.op != Op::kMul && value.op != Op::kShl)) return std::nullopt;

    std::vector<ValueId> sides = value.operands;
    if (value.op == Op::kMul && hoister_.is_invariant(sides[0])) std::swap(sides[0], sides[1]);
    if (!adds && !hoister_.is_invariant(sides[1])) return std::nullopt;
    const std::optional<Line> left = line_of(sides[0], depth - 1);
    const std::optional<Line> right =
        adds ? line_of(sides[1], depth - 1) : Line{sides[1], sides[1]};
    if (!left || !right) return std::nullopt;
    return Line{before_.apply(value.op, {left->first, right->first}),
                before_.apply(value.op, {left->stride, right->stride})};
  }

  Function& function_;
  const Loops& loops_;
  const Loop& loop_;
  Hoister hoister_;
  Builder before_;
  const ValueId trips_;
};

bool writes_device_array(const Kernel& kernel, const Function& function, const Loop& loop) {
  return any_instruction(function, loop,
                         [&](const Value& value) { return kernel.writes_device_array(value); });
}

}  // namespace

void hoist_guards(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    const Loops loops(*function);
    for (const Loop* loop : loops.inner_first()) {
      const std::optional<CountedLoop> counted = as_counted(*function, loops, *loop);
      if (!counted || loop->exits_early) continue;
      if (kernel.must_trap_in_place(*function) && writes_device_array(kernel, *function, *loop)) {
        continue;
      }
      GuardHoisting(kernel, *function, loops, *loop, *counted).run();
    }
    remove_dead_code(*function);
  }
  // Java would let such a counter wrap.
  kernel.program.traps_where_java_throws &= std::ranges::none_of(
      kernel.run.instructions(), [&](ValueId id) { return kernel.run[id].op == Op::kTripCount; });
}

}  // namespace offload::compiler
