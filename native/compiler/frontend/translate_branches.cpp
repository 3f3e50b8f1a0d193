// The instructions that end a block.
#include <algorithm>
#include <utility>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

/// A kernel makes these anew each time, where the JVM's map keeps the first.
bool is_view_of_map(const Node& node) {
  const std::string& name = node.type->name();
  return node.is_new() && name.starts_with("java/util/") &&
         name.find("Map$") != std::string::npos &&
         (name.ends_with("Values") || name.ends_with("Set"));
}

/// There it is only a shortcut to equal contents.
bool is_in_jdk_set(const Class& code, const Class& view) {
  return is_in_jdk(code) && view.name().ends_with("Set");
}

/// A kernel makes some objects anew of which the JVM keeps one.
void require_known_identity(const Class& user, const Node& left, const Node& right) {
  if (left.type != right.type) return;
  if (is_view_of_map(left) && !is_in_jdk_set(user, *left.type))
    throw Unsupported("a test of whether two views of a map are one object", "compare the maps");
  if ((left.is_new() || right.is_new()) &&
      left.type->name() == "java/util/concurrent/ThreadLocalRandom")
    throw Unsupported("a test of whether two ThreadLocalRandoms are one object",
                      "do not compare ThreadLocalRandoms, which are all one object");
}

}  // namespace

void BlockTranslator::leave(Value terminator) {
  emit(std::move(terminator));
  for (const BlockId next : block_.successors)
    out_.edges.push_back(function_.flow_to(next, frame_));
}

void BlockTranslator::jump_to(std::size_t successor) {
  emit({Op::kJump});
  out_.edges.push_back(function_.flow_to(block_.successors[successor], frame_));
}

void BlockTranslator::branch_on(const Operand& condition, bool swapped) {
  if (condition.constant) return jump_to((*condition.constant != 0) == swapped ? 1 : 0);
  leave({Op::kBranch, Type::kVoid, {condition.value}});
  if (swapped) std::swap(out_.edges[0], out_.edges[1]);
}

void BlockTranslator::give_back() {
  std::vector<Operand> result = pop(instruction_->opcode == kReturn ? 0 : 1);
  if (function_.is_self(0)) result = {frame_.locals.at(0)};
  for (const Operand& value : result) {
    if (!function_.result) function_.result = value;
    function_.result->widen(value);
  }
  apply(Op::kReturn, Type::kVoid, result);
}

void BlockTranslator::select_case() {
  std::vector<Operand> operands = pop(1);
  const std::vector<int>& keys = instruction_->keys;
  if (const std::optional<std::int64_t> known = operands[0].constant) {
    return jump_to(static_cast<std::size_t>(std::ranges::find(keys, *known) - keys.begin()));
  }
  for (const int key : keys) operands.push_back(number(key));
  leave({Op::kSwitch, Type::kVoid, ids(operands)});
}

/// What has not been walked yet counts as set, so that the next walk gets further.
Operand BlockTranslator::is_set(const Operand& reference) {
  if (!reference.nodes.contains(kNull)) return number(1);
  return reference.nodes == NodeSet{kNull} ? number(0) : apply(Op::kIsSet, Type::kInt, {reference});
}

Operand BlockTranslator::is_same(const Operand& one, const Operand& other) {
  if (one.nodes == NodeSet{kNull}) return apply(Op::kIsZero, Type::kInt, {is_set(other)});
  if (other.nodes == NodeSet{kNull}) return apply(Op::kIsZero, Type::kInt, {is_set(one)});
  bool may_be = one.nodes.contains(kNull) && other.nodes.contains(kNull);
  for (Node* left : nodes_of(one)) {
    for (Node* right : nodes_of(other)) {
      if (left->constant != nullptr && left == right && one.nodes == NodeSet{left->id} &&
          one.nodes == other.nodes)
        return number(1);
      // One object on the heap may be met as two nodes.
      const bool are_apart = left->type != right->type || left->is_new() || right->is_new() ||
                             (left->constant != nullptr && right->constant != nullptr);
      require_known_identity(owner_, *left, *right);
      if (left != right && are_apart) continue;
      may_be = true;
      if (left->is_shared()) left->compared = right->compared = true;
    }
  }
  if (!may_be) return number(0);
  // Objects that lie nowhere would all be the same.
  for (Node* node : nodes_of(one)) {
    node->needs_address |= std::ranges::any_of(nodes_of(other), [&](const Node* twin) {
      return twin->is_new() && twin->type == node->type;
    });
  }
  return apply(Op::kIsSame, Type::kInt, {one, other});
}

void BlockTranslator::branch() {
  const Opcode opcode = instruction_->opcode;
  if (instruction_->returns()) return give_back();
  if (opcode == kGoto) return jump_to(0);
  if (opcode == kLookupswitch) return select_case();
  if (opcode >= kIfnull) return branch_on(is_set(pop()), opcode == kIfnull);
  if (opcode < kIfAcmpeq) return compare_and_branch();
  const std::vector<Operand> sides = pop(2);
  branch_on(is_same(sides[0], sides[1]), opcode != kIfAcmpeq);
}

/// The relations come in pairs of opposites: ==, !=, <, >=, > and <=.
void BlockTranslator::compare_and_branch() {
  const bool with_zero = instruction_->opcode < kIfIcmpeq;
  const int relation = (instruction_->opcode - kIfeq) % 6;
  std::vector<ValueId> sides = ids(pop(with_zero ? 1 : 2));
  // `lcmp; iflt` and the like become one comparison.
  const Op comparison = with_zero ? out_.code[sides[0]].op : Op::kConstant;
  if (comparison == Op::kCompare || comparison == Op::kCompareNanLess ||
      comparison == Op::kCompareNanGreater) {
    sides = out_.code[sides[0]].operands;
  } else if (with_zero) {
    sides.push_back(number(0).value);
  }
  const bool wants_more = relation >= 4;
  // A test that NaN passes is the opposite one, failed.
  const bool passes_nan =
      relation >= 2 && comparison == (wants_more ? Op::kCompareNanGreater : Op::kCompareNanLess);
  if (wants_more != passes_nan) std::swap(sides[0], sides[1]);
  const Op test = relation < 2 ? Op::kEqual : passes_nan ? Op::kLessOrEqual : Op::kLess;
  branch_on(emit({test, Type::kInt, sides}), (relation % 2 == 1) != passes_nan);
}

}  // namespace offload::compiler
