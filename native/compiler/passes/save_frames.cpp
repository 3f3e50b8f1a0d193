// Up to here a recursive call is one instruction, and the method's code seems to run once. The CUDA
// writer makes it a jump to that code's start, and the end a jump back. All that the call must keep
// meanwhile are the variables of that code that are still needed.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/analysis/dominators.hpp"
#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

/// Removes the variables that nothing receives, and those that every call passes on as they are.
/// Returns whether there were any.
bool drop_variables(Function& function) {
  struct Uses {
    std::vector<ValueId> sends;
    std::vector<ValueId> receives;
    bool sent_first = false;
  };
  std::map<std::int64_t, Uses> variables;
  for (const ValueId id : function.instructions()) {
    const Value& value = function[id];
    if (value.op == Op::kReceive) variables[value.immediate].receives.push_back(id);
    if (value.op != Op::kSend) continue;
    Uses& uses = variables[value.immediate];
    uses.sent_first |= uses.receives.empty();
    uses.sends.push_back(id);
  }
  const Dominators dominators(function);
  Replacements replacements;
  std::set<ValueId> dropped;
  for (const auto& [number, uses] : variables) {
    if (!uses.receives.empty()) {
      const ValueId receive = uses.receives[0];
      const auto passes_on = [&](ValueId send) {
        return send == uses.sends[0] || function[send].operands[0] == receive;
      };
      if (uses.receives.size() > 1 || !uses.sent_first ||
          !std::ranges::all_of(uses.sends, passes_on) ||
          !dominators.dominates(function[uses.sends[0]].block, function[receive].block))
        continue;
      replacements.add(receive, function[uses.sends[0]].operands[0]);
    }
    dropped.insert(uses.sends.begin(), uses.sends.end());
  }
  for (Block& block : function.blocks)
    std::erase_if(block.code, [&](ValueId id) { return dropped.contains(id); });
  replacements.apply(function);
  remove_dead_code(function);
  return !dropped.empty();
}

/// Moves the instruction, and what follows it, to a new block.
void split_before(Function& function, ValueId id) {
  const BlockId first = function[id].block;
  const BlockId second = function.add_block();
  std::vector<ValueId>& code = function.blocks[first].code;
  const auto at = std::ranges::find(code, id);
  function.blocks[second] = {.code = {at, code.end()},
                             .edges = std::move(function.blocks[first].edges)};
  code.erase(at, code.end());
  for (const ValueId moved : function.blocks[second].code) function[moved].block = second;
  function.end_with_jump(first, {second});
}

class Frames : Immovable {
 public:
  /// Each kEnter, kRecurse and kLeave is all of its block.
  explicit Frames(Function& function) : function_(function), dominators_(function) {
    for (const BlockId block : dominators_.order()) {
      if (first_of(block).op == Op::kEnter) find_method_at(block);
    }
  }

  void save_live_values() {
    std::map<ValueId, std::vector<BlockId>> uses;
    for (const BlockId block : dominators_.order()) {
      for (const ValueId id : function_.blocks[block].code)
        for_each_use(function_[id], [&](ValueId use) { uses[use].push_back(block); });
      for (const Edge& edge : function_.blocks[block].edges) {
        for (const ValueId argument : edge.arguments) uses[argument].push_back(block);
      }
    }
    for (auto& [value, blocks] : uses) {
      if (function_[value].op == Op::kConstant) continue;
      for (const BlockId block : calls_during_life(value, std::move(blocks))) {
        Value& call = first_of(block);
        if (methods_.at(call.immediate).blocks.contains(function_[value].block))
          call.operands.push_back(value);
      }
    }
  }

  void add_polls(Op poll) {
    for (const auto& [number, method] : methods_) {
      const std::int64_t statements =
          std::min<std::int64_t>(method.statements, java::kStatementsBetweenLooks);
      const BlockId start = function_.blocks[method.entry].edges[0].to;
      std::vector<ValueId>& code = function_.blocks[start].code;
      code.insert(
          code.begin(),
          function_.add(start,
                        poll == Op::kPoll
                            ? Value{poll, Type::kVoid, {function_.constant(Type::kInt, statements)}}
                            : Value{poll, Type::kVoid, {}, statements}));
    }
  }

 private:
  struct RecursiveMethod {
    BlockId entry;
    std::set<BlockId> blocks{};
    /// The recursive calls in it, of whichever method.
    std::vector<BlockId> calls{};
    std::int64_t statements = 0;
  };

  Value& first_of(BlockId block) { return function_[function_.blocks[block].code.front()]; }

  void find_method_at(BlockId entry) {
    const std::int64_t number = first_of(entry).immediate;
    RecursiveMethod& method = methods_.emplace(number, RecursiveMethod{entry}).first->second;
    for (std::vector pending{entry}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if ((first_of(block).op == Op::kLeave && first_of(block).immediate == number) ||
          !method.blocks.insert(block).second)
        continue;
      if (first_of(block).op == Op::kRecurse) method.calls.push_back(block);
      method.statements += std::ssize(function_.blocks[block].code);
      for (const Edge& edge : function_.blocks[block].edges) pending.push_back(edge.to);
    }
  }

  /// A value that is alive at a method's start is so throughout, since that may start again.
  std::set<BlockId> calls_during_life(ValueId value, std::vector<BlockId> pending) {
    std::set<BlockId> alive{function_[value].block};
    std::set<BlockId> calls;
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (!alive.insert(block).second) continue;
      const Value& first = first_of(block);
      if (first.op == Op::kRecurse) calls.insert(block);
      if (first.op == Op::kEnter)
        calls.insert(methods_.at(first.immediate).calls.begin(),
                     methods_.at(first.immediate).calls.end());
      pending.insert(pending.end(), dominators_.predecessors(block).begin(),
                     dominators_.predecessors(block).end());
    }
    return calls;
  }

  Function& function_;
  const Dominators dominators_;
  std::map<std::int64_t, RecursiveMethod> methods_;
};

}  // namespace

void save_frames(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    if (!function->has(Op::kEnter)) continue;
    while (drop_variables(*function)) {
    }
    const std::vector<ValueId> code = function->instructions();
    for (std::size_t index = 0; index < code.size(); ++index) {
      const Op op = (*function)[code[index]].op;
      if (op != Op::kEnter && op != Op::kRecurse && op != Op::kLeave) continue;
      split_before(*function, code[index]);
      split_before(*function, code[index + 1]);
    }
    Frames frames(*function);
    frames.save_live_values();
    frames.add_polls(kernel.run_in_lanes && function == &*kernel.run_in_lanes ? Op::kHeedOtherLanes
                                                                              : Op::kPoll);
  }
}

}  // namespace offload::compiler
