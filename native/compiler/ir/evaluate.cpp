#include "compiler/ir/evaluate.hpp"

#include <algorithm>
#include <utility>

namespace offload::compiler {
namespace {

using Numbers = std::span<const std::int64_t>;

/// The start, the bound, the step, and whether the loop descends and includes the bound.
std::optional<std::int64_t> constant_trip_count(Numbers x) {
  const std::int64_t sign = x[3] == 0 ? 1 : -1;
  const std::int64_t distance = sign * (x[1] - x[0]) + x[4];
  const std::int64_t step = sign * x[2];
  if (distance <= 0) return 0;
  if (step <= 0) return std::nullopt;
  const std::int64_t trips = (distance + step - 1) / step;
  return std::in_range<std::int32_t>(x[0] + trips * x[2]) ? std::optional(trips) : std::nullopt;
}

std::optional<std::int64_t> of_one(Op op, std::int64_t x) {
  switch (op) {
    case Op::kNeg:
      return static_cast<std::int64_t>(-static_cast<std::uint64_t>(x));
    case Op::kIsZero:
      return x == 0;
    case Op::kIsNotZero:
      return x != 0;
    case Op::kToByte:
      return static_cast<std::int8_t>(x);
    case Op::kToChar:
      return static_cast<std::uint16_t>(x);
    case Op::kToShort:
      return static_cast<std::int16_t>(x);
    case Op::kToInt:
    case Op::kToLong:
      return x;
    default:
      return std::nullopt;
  }
}

std::optional<std::int64_t> of_two(Op op, bool is_long, std::int64_t x, std::int64_t y) {
  const auto left = is_long ? static_cast<std::uint64_t>(x) : static_cast<std::uint32_t>(x);
  const auto right = static_cast<std::uint64_t>(y);
  const std::int64_t shift = y & (is_long ? 63 : 31);
  switch (op) {
    case Op::kAdd:
      return static_cast<std::int64_t>(left + right);
    case Op::kSub:
      return static_cast<std::int64_t>(left - right);
    case Op::kMul:
      return static_cast<std::int64_t>(left * right);
    case Op::kShl:
      return static_cast<std::int64_t>(left << shift);
    case Op::kShr:
      return x >> shift;
    case Op::kUshr:
      return static_cast<std::int64_t>(left >> shift);
    case Op::kBitAnd:
      return x & y;
    case Op::kBitOr:
      return x | y;
    case Op::kBitXor:
      return x ^ y;
    case Op::kLeast:
      return std::min(x, y);
    case Op::kGreatest:
      return std::max(x, y);
    case Op::kEqual:
      return x == y;
    case Op::kLess:
      return x < y;
    case Op::kLessOrEqual:
      return x <= y;
    case Op::kDistance:
      return std::max<std::int64_t>(y - x, 0);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<std::int64_t> evaluate(Op op, Type result, Numbers operands) {
  if (!is_whole(result)) return std::nullopt;
  const bool is_long = result == Type::kLong;
  const std::optional<std::int64_t> value = op == Op::kTripCount   ? constant_trip_count(operands)
                                            : operands.size() == 1 ? of_one(op, operands[0])
                                            : operands.size() == 2
                                                ? of_two(op, is_long, operands[0], operands[1])
                                                : std::nullopt;
  return !value || is_long ? value : static_cast<std::int32_t>(*value);
}

}  // namespace offload::compiler
