#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <utility>

#include "compiler/ir/evaluate.hpp"

namespace offload::compiler {
namespace {

std::optional<ValueId> fold_identity(const Function& function, const Value& value) {
  const auto is = [&](std::size_t operand, std::int64_t number) {
    return function.constant_of(value.operands[operand]) == number;
  };
  if (value.op == Op::kAdd && is(0, 0)) return value.operands[1];
  if ((value.op == Op::kAdd || value.op == Op::kSub) && is(1, 0)) return value.operands[0];
  if (value.op == Op::kMul && (is(0, 1) || is(1, 0))) return value.operands[1];
  if (value.op == Op::kMul && (is(1, 1) || is(0, 0))) return value.operands[0];
  return std::nullopt;
}

}  // namespace

std::optional<ValueId> fold(Function& function, const Value& value) {
  if (value.operands.empty() || value.predicate != kNone) return std::nullopt;
  const Value& first = function[value.operands[0]];
  if (value.op == Op::kLength && first.op == Op::kNewArray) return first.operands[0];
  if (!is_whole(value.type)) return std::nullopt;
  if (value.op == Op::kEqual && is_whole(first.type) && value.operands[0] == value.operands[1]) {
    return function.constant(Type::kInt, 1);
  }
  std::vector<std::int64_t> numbers;
  for (const ValueId id : value.operands) {
    const Value& operand = function[id];
    if (operand.op != Op::kConstant || !is_whole(operand.type))
      return fold_identity(function, value);
    numbers.push_back(operand.immediate);
  }
  const std::optional<std::int64_t> result = evaluate(value.op, value.type, numbers);
  return result ? std::optional(function.constant(value.type, *result)) : std::nullopt;
}

ValueId Builder::emit(Value value) {
  if (const std::optional<ValueId> folded = fold(function_, value)) return *folded;
  value.site = function_.terminator(block_).site;
  return function_.insert_before_terminator(block_, std::move(value));
}

ValueId Builder::apply(Op op, std::vector<ValueId> operands) {
  const Type type = function_[operands.front()].type;
  return emit({op, type, std::move(operands)});
}

ValueId Builder::int_of(Op op, std::vector<ValueId> operands) {
  return emit({op, Type::kInt, std::move(operands)});
}

}  // namespace offload::compiler
