#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/analysis/induction.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/passes/hoister.hpp"
#include "compiler/passes/passes.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

bool is_comparison(Op op) {
  return op == Op::kEqual || op == Op::kLess || op == Op::kLessOrEqual || op == Op::kIsZero;
}

/// A method such as `hasNext` branches to return 1 or 0, and its caller branches on that.
void join_tests(Function& function, const Kernel& kernel) {
  const auto only_passes = [&](const Edge& edge, std::int64_t number) {
    const Block& block = function.blocks[edge.to];
    return block.code.size() == 1 && block.edges.size() == 1 &&
           block.edges[0].arguments.size() == 1 &&
           function[block.edges[0].arguments[0]].type == Type::kInt &&
           function.constant_of(block.edges[0].arguments[0]) == number;
  };
  for (const BlockId id : function.reverse_postorder()) {
    Value& branch = function.terminator(id);
    std::vector<Edge>& edges = function.blocks[id].edges;
    if (branch.op != Op::kBranch || !is_comparison(function[branch.operands[0]].op)) continue;
    const int first = only_passes(edges[0], 1) ? 1 : 0;
    if (!only_passes(edges[0], first) || !only_passes(edges[1], 1 - first)) continue;
    const BlockId join = function.blocks[edges[0].to].edges[0].to;
    if (join != function.blocks[edges[1].to].edges[0].to) continue;
    edges = {{join,
              {first == 1 ? branch.operands[0]
                          : Builder(function, id).int_of(Op::kIsZero, branch.operands)}}};
    branch.op = Op::kJump;
    branch.operands.clear();
  }
  simplify(function, kernel);
  for (const BlockId id : function.reverse_postorder()) {
    for (Value& branch = function.terminator(id); branch.op == Op::kBranch;) {
      const Value& test = function[branch.operands[0]];
      const bool negates = test.op == Op::kIsZero ||
                           (test.op == Op::kEqual && function.constant_of(test.operands[1]) == 0);
      if (!negates || !is_comparison(function[test.operands[0]].op)) break;
      branch.operands = {test.operands[0]};
      std::swap(function.blocks[id].edges[0], function.blocks[id].edges[1]);
    }
  }
  simplify(function, kernel);
}

class Counting : Immovable {
 public:
  Counting(Kernel& kernel, Function& function, const Loops& loops, const Loop& loop)
      : kernel_(kernel),
        function_(function),
        loops_(loops),
        loop_(loop),
        before_(function, loop.preheader) {}

  /// Returns whether it has changed any edge.
  bool run() {
    const BlockId exit = only_exit();
    if (exit == kNone || function_.terminator(exit).op != Op::kBranch) return false;
    const Value& test = function_[function_.terminator(exit).operands[0]];
    if (test.op != Op::kEqual || function_[test.operands[0]].type != Type::kInt ||
        loops_.contains(loop_, function_.blocks[exit].edges[0].to))
      return false;
    Hoister(kernel_, function_, loops_, loop_).hoist_guarded(loop_.header);
    const std::optional<Induction> counter =
        as_induction(function_, loops_, loop_, test.operands[0]);
    const ValueId bound = test.operands[1];
    step_ = counter ? function_.constant_of(counter->step).value_or(0) : 0;
    if (!counter || std::abs(step_) != 1 || loops_.contains(loop_, function_[bound].block))
      return false;
    const bool tests_first = exit == loop_.header && function_.blocks[exit].code.size() <= 2;
    if (!tests_first && !only_steps_after(exit)) return false;
    // Otherwise the counter would wrap before it met the bound.
    require(before_.int_of(Op::kLessOrEqual, in_order(counter->start, bound)));
    if (!tests_first) {
      test_first(exit, counter->value, bound);
      return true;
    }
    function_.terminator(exit).operands = {
        Builder(function_, exit).int_of(Op::kLess, in_order(counter->value, bound))};
    std::swap(function_.blocks[exit].edges[0], function_.blocks[exit].edges[1]);
    return false;
  }

 private:
  [[nodiscard]] BlockId only_exit() const {
    const auto leaves = [&](BlockId block) {
      return std::ranges::any_of(function_.blocks[block].edges, [&](const Edge& edge) {
        return !loops_.contains(loop_, edge.to);
      });
    };
    return std::ranges::count_if(loop_.blocks, leaves) == 1
               ? *std::ranges::find_if(loop_.blocks, leaves)
               : kNone;
  }

  /// Whether the last iteration may as well go on to the loop's start.
  [[nodiscard]] bool only_steps_after(BlockId exit) const {
    const std::vector<ValueId>& code = function_.blocks[loop_.latch].code;
    return function_.blocks[exit].edges[1].to == loop_.latch &&
           loops_.dominators().predecessors(loop_.latch).size() == 1 &&
           loops_.around(exit) == &loop_ &&
           std::all_of(code.begin(), code.end() - 1,
                       [&](ValueId id) { return function_[id].effect() == Effect::kPure; });
  }

  [[nodiscard]] std::vector<ValueId> in_order(ValueId earlier, ValueId later) const {
    return step_ > 0 ? std::vector{earlier, later} : std::vector{later, earlier};
  }

  void require(ValueId condition) {
    before_.emit({Op::kGuard, Type::kVoid, {condition}, java::kLoopWraps});
    kernel_.program.traps_where_java_throws = false;
  }

  /// Gives the loop a header that only tests, and through which its last values leave it.
  void test_first(BlockId exit, ValueId counter, ValueId last) {
    const ValueId end = before_.apply(Op::kAdd, {last, before_.number(step_)});
    require(before_.int_of(Op::kLess, in_order(last, end)));
    Value& branch = function_.terminator(exit);
    const Edge onward = function_.blocks[exit].edges[0];
    function_.blocks[exit].edges.erase(function_.blocks[exit].edges.begin());
    branch.op = Op::kJump;
    branch.operands.clear();

    const BlockId body = function_.add_block();
    const BlockId after = function_.add_block();
    Block& header = function_.blocks[loop_.header];
    function_.blocks[body] = {.code = std::exchange(header.code, {}),
                              .edges = std::exchange(header.edges, {{body}, {after}})};
    for (const ValueId id : function_.blocks[body].code) function_[id].block = body;
    const ValueId goes_on = function_.append(loop_.header, {.op = Op::kLess,
                                                            .type = Type::kInt,
                                                            .operands = in_order(counter, end),
                                                            .site = branch.site});
    function_.append(loop_.header, {.op = Op::kBranch, .operands = {goes_on}, .site = branch.site});
    function_.end_with_jump(after, onward, branch.site);

    const auto is_inside = [&](BlockId block) {
      return block == body || loops_.contains(loop_, block);
    };
    const auto take_last = [&](ValueId& use) {
      if (is_inside(function_[use].block)) use = carried(use);
    };
    for (const BlockId block : function_.reverse_postorder()) {
      if (is_inside(block)) continue;
      for (const ValueId id : function_.blocks[block].code) for_each_use(function_[id], take_last);
      for (Edge& edge : function_.blocks[block].edges)
        std::ranges::for_each(edge.arguments, take_last);
    }
  }

  /// The header's parameter that has what the value was in the last iteration.
  ValueId carried(ValueId value) {
    std::vector<ValueId>& next = function_.blocks[loop_.latch].edges[0].arguments;
    const auto known = std::ranges::find(next, value);
    if (known != next.end())
      return function_.blocks[loop_.header]
          .parameters[static_cast<std::size_t>(known - next.begin())];
    next.push_back(value);
    function_.blocks[loop_.preheader].edges[0].arguments.push_back(
        function_.constant(function_[value].type, 0));
    return function_.add_parameter(loop_.header, function_[value].type, function_[value].points_to);
  }

  Kernel& kernel_;
  Function& function_;
  const Loops& loops_;
  const Loop& loop_;
  Builder before_;
  std::int64_t step_ = 0;
};

}  // namespace

void count_loops(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    join_tests(*function, kernel);
    for (bool changed = true; changed;) {
      const Loops loops(*function);
      changed = std::ranges::any_of(loops.inner_first(), [&](const Loop* loop) {
        return Counting(kernel, *function, loops, *loop).run();
      });
    }
    simplify(*function, kernel);
  }
}

}  // namespace offload::compiler
