#include <algorithm>
#include <utility>

#include "compiler/ir/builder.hpp"
#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

// A round settles one more level of loops, or of branches that depend on each other. Whatever is
// left is right, and NVRTC's to improve.
constexpr int kMostRounds = 24;

class Simplifier : Immovable {
 public:
  Simplifier(Function& function, const Kernel& kernel) : function_(function), kernel_(kernel) {}

  /// Returns whether it changed anything that may let another round change more.
  bool round() {
    fold_values();
    remove_dead_code(function_);
    const std::vector<BlockId> order = function_.reverse_postorder();
    for (const BlockId block : order) trap_at_once(block);
    for (const BlockId block : order) fold_terminator(block);
    join_blocks();
    return std::exchange(changed_, false);
  }

 private:
  void fold_values() {
    const Dominators dominators(function_);
    Replacements replacements;
    for (const BlockId id : dominators.order()) {
      Block& block = function_.blocks[id];
      if (id != 0) fold_parameters(block, edges_to(function_, dominators, id), replacements);
      for (const ValueId instruction : block.code) {
        Value& value = function_[instruction];
        for_each_use(value, [&](ValueId& use) { use = replacements.resolve(use); });
        if (const auto folded = fold(function_, value)) replacements.add(instruction, *folded);
      }
      std::erase_if(block.code, [&](ValueId instruction) {
        const Value& value = function_[instruction];
        return value.op == Op::kGuard && function_.constant_of(value.operands[0]).value_or(0) != 0;
      });
    }
    replacements.apply(function_);
  }

  /// A parameter that only ever gets one value is that value.
  void fold_parameters(Block& block, const std::vector<Edge*>& ways_in,
                       Replacements& replacements) {
    for (std::size_t index = 0; index < block.parameters.size(); ++index) {
      const ValueId parameter = block.parameters[index];
      ValueId only = kNone;
      const auto agrees = [&](const Edge* edge) {
        const ValueId argument = replacements.resolve(edge->arguments[index]);
        if (argument != parameter && only == kNone) only = argument;
        return argument == parameter || argument == only;
      };
      if (!std::ranges::all_of(ways_in, agrees)) continue;
      replacements.add(parameter, only);
      changed_ = true;
    }
    remove_parameters(block, ways_in, [&](ValueId id) { return replacements.has(id); });
  }

  /// All that a thread did is undone when it traps. But a path goes on once its initialiser has
  /// run, and a construct that cannot run must not be reported as a throw.
  void trap_at_once(BlockId block) {
    const Value& last = function_.terminator(block);
    if (last.op != Op::kTrap || kernel_.trap_kind(last) == Trap::Kind::kInitialiser) return;
    std::vector<ValueId>& code = function_.blocks[block].code;
    const auto must_stay = [&](ValueId id) {
      const Value& value = function_[id];
      return value.op == Op::kGuard && kernel_.trap_kind(value) != Trap::Kind::kException;
    };
    if (std::ranges::any_of(code, must_stay)) return;
    changed_ |= code.size() > 1;
    code.erase(code.begin(), code.end() - 1);
  }

  [[nodiscard]] bool only_traps(const Edge& edge) const {
    return function_[function_.blocks[edge.to].code.front()].op == Op::kTrap;
  }

  void guard(BlockId block, ValueId condition, const Edge& to_trap) {
    const Value& trap = function_.terminator(to_trap.to);
    function_.insert_before_terminator(block, {.op = Op::kGuard,
                                               .operands = {condition},
                                               .immediate = trap.immediate,
                                               .site = trap.site});
    changed_ = true;
  }

  void take_edge(BlockId block, std::size_t index) {
    Value& last = function_.terminator(block);
    last.op = Op::kJump;
    last.operands.clear();
    std::vector<Edge>& edges = function_.blocks[block].edges;
    edges = {Edge(edges[index])};
    changed_ = true;
  }

  void fold_terminator(BlockId block) {
    const Value& last = function_.terminator(block);
    if (last.op == Op::kSwitch) return guard_cases(block);
    if (last.op != Op::kBranch) return;
    const std::vector<Edge>& edges = function_.blocks[block].edges;
    const ValueId condition = last.operands[0];
    if (const auto known = function_.constant_of(condition)) {
      take_edge(block, *known != 0 ? 0 : 1);
    } else if (only_traps(edges[1])) {
      guard(block, condition, edges[1]);
      take_edge(block, 0);
    } else if (only_traps(edges[0])) {
      guard(block, Builder(function_, block).int_of(Op::kIsZero, {condition}), edges[0]);
      take_edge(block, 1);
    }
  }

  /// A case that traps then seems to go on as another does, so it is no way out of a loop.
  void guard_cases(BlockId block) {
    std::vector<Edge>& edges = function_.blocks[block].edges;
    const auto other =
        std::ranges::find_if(edges, [&](const Edge& edge) { return !only_traps(edge); });
    if (other == edges.end()) return;
    for (Edge& edge : edges) {
      if (!only_traps(edge)) continue;
      const BlockId failing = function_.add_block();
      function_.end_with_jump(failing, *other);
      guard(failing, function_.constant(Type::kInt, 0), edge);
      edge = {failing};
    }
  }

  void join_blocks() {
    const Dominators dominators(function_);
    for (const BlockId id : dominators.order()) {
      Block& block = function_.blocks[id];
      while (block.edges.size() == 1) {
        const BlockId next_id = block.edges[0].to;
        Block& next = function_.blocks[next_id];
        if (dominators.predecessors(next_id).size() > 1 || !next.parameters.empty()) break;
        block.code.pop_back();
        for (const ValueId moved : next.code) function_[block.code.emplace_back(moved)].block = id;
        block.edges = std::move(next.edges);
        next = {};
        changed_ = true;
      }
    }
  }

  Function& function_;
  const Kernel& kernel_;
  bool changed_ = false;
};

}  // namespace

void simplify(Function& function, const Kernel& kernel) {
  Simplifier simplifier(function, kernel);
  for (int round = 0; round < kMostRounds && simplifier.round();) ++round;
}

void simplify(Kernel& kernel) {
  for (Function* function : kernel.functions()) simplify(*function, kernel);
}

}  // namespace offload::compiler
