// The instructions that end a block.
#include <utility>

#include "compiler/frontend/block_translator.hpp"

namespace offload::compiler {

void BlockTranslator::leave(Value terminator, bool swapped) {
  emit(std::move(terminator));
  for (const BlockId next : block_.successors)
    out_.edges.push_back(function_.flow_to(next, frame_));
  if (swapped) std::swap(out_.edges[0], out_.edges[1]);
}

void BlockTranslator::branch() {
  const Opcode opcode = instruction_->opcode;
  if (instruction_->returns()) {
    std::vector<Operand> result = pop(opcode == kReturn ? 0 : 1);
    if (function_.is_self(0)) result = {frame_.locals.at(0)};
    for (const Operand& value : result) function_.returned.insert(value.nodes);
    apply(Op::kReturn, Type::kVoid, result);
  } else if (opcode == kGoto) {
    leave({Op::kJump});
  } else if (opcode == kLookupswitch) {
    std::vector<Operand> operands = pop(1);
    for (const int key : instruction_->keys) operands.push_back(number(key));
    leave({Op::kSwitch, Type::kVoid, ids(operands)});
  } else if (opcode >= kIfnull) {
    leave({Op::kBranch, Type::kVoid, {apply(Op::kIsSet, Type::kInt, pop(1)).value}},
          opcode == kIfnull);
  } else if (opcode >= kIfAcmpeq) {
    for (Node* node : nodes_of(peek(0))) node->needs_address = true;
    for (Node* node : nodes_of(peek(1))) node->needs_address = true;
    graph_.compares_references = true;
    leave({Op::kBranch, Type::kVoid, {apply(Op::kIsSame, Type::kInt, pop(2)).value}},
          opcode != kIfAcmpeq);
  } else {
    compare_and_branch();
  }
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
  leave({Op::kBranch, Type::kVoid, {emit({test, Type::kInt, sides}).value}},
        (relation % 2 == 1) != passes_nan);
}

}  // namespace offload::compiler
