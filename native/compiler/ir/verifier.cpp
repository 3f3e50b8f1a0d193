#include "compiler/ir/verifier.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "compiler/analysis/dominators.hpp"

namespace offload::compiler {
namespace {

struct BrokenRule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::size_t edge_count(const Value& terminator) {
  if (terminator.op == Op::kJump) return 1;
  if (terminator.op == Op::kSwitch) return terminator.operands.size();
  return terminator.op == Op::kBranch || runs_in_lanes(terminator.op) ? 2 : 0;
}

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function), dominators_(function), defined_(function.values.size()) {}

  void run() {
    if (!dominators_.predecessors(0).empty()) throw BrokenRule("an edge leads to the entry");
    for (const BlockId id : dominators_.order()) check_block(id);
  }

 private:
  void check_block(BlockId id) {
    const Block& block = function_.blocks[id];
    if (block.code.empty()) throw BrokenRule("a block is empty");
    for (const ValueId parameter : block.parameters) define(parameter, id);
    for (const ValueId instruction : block.code) {
      const Value& value = function_[instruction];
      for_each_use(value, [&](ValueId use) { check_use(value, use, id); });
      check_shape(value, instruction == block.code.back());
      check_types(value);
      define(instruction, id);
    }
    const Value& last = function_.terminator(id);
    require(block.edges.size() == edge_count(last), last, "has the wrong number of edges");
    for (const Edge& edge : block.edges) {
      for (const ValueId argument : edge.arguments) check_use(last, argument, id);
      const auto type_of = [&](ValueId value) { return function_[value].type; };
      require(std::ranges::equal(edge.arguments, function_.blocks[edge.to].parameters, {}, type_of,
                                 type_of),
              last, "passes arguments that do not fit the block's parameters");
    }
  }

  static void require(bool holds, const Value& value, const char* complaint) {
    if (!holds) throw BrokenRule(std::string(info(value.op).name) + " " + complaint);
  }

  void define(ValueId id, BlockId block) {
    const Value& value = function_[id];
    require(!defined_[id] && value.block == block, value, "lies in two places");
    require((value.type == Type::kReference) == (value.points_to != nullptr), value,
            "must have a points-to set just if it is a reference");
    defined_[id] = true;
  }

  void check_use(const Value& user, ValueId id, BlockId block) const {
    const Value& used = function_[id];
    if (used.op == Op::kConstant) return;
    require(defined_[id] && dominators_.dominates(used.block, block), user,
            "uses a value that is not defined on every path to it");
    require(used.type != Type::kVoid, user, "uses an instruction that has no result");
  }

  static void check_shape(const Value& value, bool is_last) {
    const OpInfo& op = info(value.op);
    require((op.effect == Effect::kTerminator) == is_last, value,
            is_last ? "cannot end a block" : "must end its block");
    require(op.operands < 0 || std::cmp_equal(value.operands.size(), op.operands), value,
            "has the wrong number of operands");
    require(value.op != Op::kCall && value.op != Op::kConstant && value.op != Op::kParameter, value,
            "cannot lie in a block");
  }

  void check_types(const Value& value) const {
    const auto takes = [&](std::initializer_list<Type> types) {
      const auto type_of = [&](ValueId id) { return function_[id].type; };
      require(std::ranges::equal(value.operands, types, {}, type_of), value,
              "has an operand of the wrong type");
    };
    switch (value.op) {
      case Op::kAdd:
      case Op::kSub:
      case Op::kMul:
      case Op::kDiv:
      case Op::kRem:
      case Op::kBitAnd:
      case Op::kBitOr:
      case Op::kBitXor:
        return takes({value.type, value.type});
      case Op::kEqual:
      case Op::kLess:
      case Op::kLessOrEqual:
        return takes({function_[value.operands[1]].type, function_[value.operands[0]].type});
      case Op::kSelect:
        return takes({Type::kInt, value.type, value.type});
      case Op::kGuard:
      case Op::kPoll:
      case Op::kBranch:
        return takes({Type::kInt});
      case Op::kInBounds:
      case Op::kLoad:
      case Op::kClampedLoad:
      case Op::kCanLoadWide:
      case Op::kWideLoad:
      case Op::kKeptLoad:
        return takes({Type::kReference, Type::kInt});
      case Op::kStore:
      case Op::kKeptStore:
        return takes({Type::kReference, Type::kInt, promoted(value.stored)});
      case Op::kPutField:
      case Op::kInitField:
        return takes({Type::kReference, promoted(value.stored)});
      default:
        return;
    }
  }

  const Function& function_;
  const Dominators dominators_;
  std::vector<bool> defined_;
};

}  // namespace

std::string broken_rule(const Function& function) {
  if (function.blocks.empty()) return "there is no block";
  try {
    Verifier(function).run();
    return {};
  } catch (const BrokenRule& rule) {
    return rule.what();
  }
}

}  // namespace offload::compiler
