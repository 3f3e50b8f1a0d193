#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <utility>

namespace offload::compiler {
namespace {

/// The start, the bound, the step, and whether the loop descends and includes the bound.
std::optional<std::int64_t> constant_trip_count(const std::vector<std::int64_t>& x) {
  const std::int64_t sign = x[3] == 0 ? 1 : -1;
  const std::int64_t distance = sign * (x[1] - x[0]) + x[4];
  const std::int64_t step = sign * x[2];
  if (distance <= 0) return 0;
  if (step <= 0) return std::nullopt;
  const std::int64_t trips = (distance + step - 1) / step;
  return std::in_range<std::int32_t>(x[0] + trips * x[2]) ? std::optional(trips) : std::nullopt;
}

/// The operands are ints, so nothing overflows.
std::optional<std::int64_t> evaluate(Op op, const std::vector<std::int64_t>& x) {
  switch (op) {
    case Op::kAdd:
      return x[0] + x[1];
    case Op::kSub:
      return x[0] - x[1];
    case Op::kMul:
      return x[0] * x[1];
    case Op::kNeg:
      return -x[0];
    case Op::kShl:
      return x[0] << (x[1] & 31);
    case Op::kEqual:
      return x[0] == x[1];
    case Op::kLess:
      return x[0] < x[1];
    case Op::kLessOrEqual:
      return x[0] <= x[1];
    case Op::kIsZero:
      return x[0] == 0;
    case Op::kIsNotZero:
      return x[0] != 0;
    case Op::kDistance:
      return std::max<std::int64_t>(x[1] - x[0], 0);
    case Op::kTripCount:
      return constant_trip_count(x);
    default:
      return std::nullopt;
  }
}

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
  if (value.op == Op::kIsNotZero && first.op == Op::kConstant) {
    return function.constant(Type::kInt, first.immediate == 0 ? 0 : 1);
  }
  if (value.type != Type::kInt && value.type != Type::kLong) return std::nullopt;

  std::vector<std::int64_t> numbers;
  for (const ValueId id : value.operands) {
    const Value& operand = function[id];
    if (operand.op != Op::kConstant || operand.type != Type::kInt) {
      return fold_identity(function, value);
    }
    numbers.push_back(operand.immediate);
  }
  const std::optional<std::int64_t> result = evaluate(value.op, numbers);
  return result ? std::optional(function.constant(Type::kInt, *result)) : std::nullopt;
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
