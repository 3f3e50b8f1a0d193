#include "lookahead/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace offload::lookahead {
namespace {

using compiler::Opcode;

constexpr std::array kNumberTypes{Type::kInt, Type::kLong, Type::kFloat, Type::kDouble};

/// In the order of their opcodes.
enum class Basic : std::uint8_t { kAdd, kSubtract, kMultiply, kDivide, kRemainder, kNegate };
enum class Bitwise : std::uint8_t { kLeft, kRight, kUnsignedRight, kAnd, kOr, kXor };

/// Calls `use` with a zero of the C++ type.
template <class Use>
Value with_type(Type type, const Use& use) {
  switch (type) {
    case Type::kInt:
      return use(std::int32_t{});
    case Type::kLong:
      return use(std::int64_t{});
    case Type::kFloat:
      return use(float{});
    default:
      return use(double{});
  }
}

template <std::floating_point T>
T apply(Basic operation, T left, T right) {
  switch (operation) {
    case Basic::kAdd:
      return left + right;
    case Basic::kSubtract:
      return left - right;
    case Basic::kMultiply:
      return left * right;
    case Basic::kDivide:
      return left / right;
    case Basic::kRemainder:
      return std::fmod(left, right);
    default:
      return -right;
  }
}

template <std::integral T>
T apply(Basic operation, T left, T right) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto one = static_cast<Unsigned>(left);
  const auto other = static_cast<Unsigned>(right);
  switch (operation) {
    case Basic::kAdd:
      return static_cast<T>(one + other);
    case Basic::kSubtract:
      return static_cast<T>(one - other);
    case Basic::kMultiply:
      return static_cast<T>(one * other);
    case Basic::kDivide:
      return right == -1 ? static_cast<T>(-one) : left / right;
    case Basic::kRemainder:
      return right == -1 ? 0 : left % right;
    default:
      return static_cast<T>(-other);
  }
}

template <std::integral T>
T apply(Bitwise operation, T left, T right) {
  using Unsigned = std::make_unsigned_t<T>;
  const T distance = right & (std::numeric_limits<Unsigned>::digits - 1);
  switch (operation) {
    case Bitwise::kLeft:
      return left << distance;
    case Bitwise::kRight:
      return left >> distance;
    case Bitwise::kUnsignedRight:
      return static_cast<T>(static_cast<Unsigned>(left) >> distance);
    case Bitwise::kAnd:
      return left & right;
    case Bitwise::kOr:
      return left | right;
    default:
      return left ^ right;
  }
}

template <class To, class From>
To converted(From number) {
  if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(number)) return 0;
    if (number <= static_cast<From>(Limits::min())) return Limits::min();
    if (number >= -static_cast<From>(Limits::min())) return Limits::max();
  }
  return static_cast<To>(number);
}

/// Anything that is made of an unknown value is unknown too.
template <class Operation>
Value unless_unknown(Value left, Value right, const Operation& operation) {
  return left.is_unknown() ? left : right.is_unknown() ? right : operation();
}

void check_divisor(Value divisor, Type type) {
  known(divisor, "divides by");
  if ((type == Type::kInt ? divisor.as<std::int32_t>() : divisor.bits) == 0)
    stop_at_throw("ArithmeticException");
}

void compute_basic(int position, Operands& operands) {
  const auto operation = static_cast<Basic>(position / 4);
  const Type type = kNumberTypes[static_cast<std::size_t>(position % 4)];
  const Value right = operands.pop(type);
  const Value left = operation == Basic::kNegate ? Value{} : operands.pop(type);
  const bool divides = operation == Basic::kDivide || operation == Basic::kRemainder;
  if (divides && (type == Type::kInt || type == Type::kLong)) check_divisor(right, type);
  const auto result = [&] {
    return with_type(
        type, [&]<class T>(T) { return Value::of(apply(operation, left.as<T>(), right.as<T>())); });
  };
  operands.push(unless_unknown(left, right, result), type);
}

void compute_bitwise(int position, Operands& operands) {
  const auto operation = static_cast<Bitwise>(position / 2);
  const Type type = position % 2 == 0 ? Type::kInt : Type::kLong;
  const Value right = operands.pop(operation < Bitwise::kAnd ? Type::kInt : type);
  const Value left = operands.pop(type);
  const auto result = [&] {
    return type == Type::kInt
               ? Value::of(apply(operation, left.as<std::int32_t>(), right.as<std::int32_t>()))
               : Value::of(apply(operation, left.bits, right.bits));
  };
  operands.push(unless_unknown(left, right, result), type);
}

void convert(int position, Operands& operands) {
  constexpr int kToNarrower = 12;
  if (position >= kToNarrower) {
    constexpr std::array kNarrower{Type::kByte, Type::kChar, Type::kShort};
    const Type narrower = kNarrower[static_cast<std::size_t>(position - kToNarrower)];
    return operands.push(operands.pop().narrowed(narrower));
  }
  // Each type has one instruction for each of the three others.
  const auto source = static_cast<std::size_t>(position / 3);
  const auto other = static_cast<std::size_t>(position % 3);
  const Type target = kNumberTypes[other < source ? other : other + 1];
  const Value value = operands.pop(kNumberTypes[source]);
  const auto result = [&] {
    return with_type(kNumberTypes[source], [&]<class From>(From) {
      return with_type(target,
                       [&]<class To>(To) { return Value::of(converted<To>(value.as<From>())); });
    });
  };
  operands.push(unless_unknown(value, value, result), target);
}

/// lcmp, fcmpl, fcmpg, dcmpl and dcmpg.
void compare_numbers(int position, Operands& operands) {
  const Type type = position == 0 ? Type::kLong : position < 3 ? Type::kFloat : Type::kDouble;
  const int unordered = position % 2 == 1 ? -1 : 1;
  const Value right = operands.pop(type);
  const Value left = operands.pop(type);
  const auto result = [&] {
    return with_type(type, [&]<class T>(T) {
      const T one = left.as<T>();
      const T other = right.as<T>();
      return Value::of(one < other ? -1 : one > other ? 1 : one == other ? 0 : unordered);
    });
  };
  operands.push(unless_unknown(left, right, result));
}

}  // namespace

void compute(Opcode opcode, Operands& operands) {
  if (opcode < compiler::kIshl) return compute_basic(opcode - compiler::kIadd, operands);
  if (opcode < compiler::kIinc) return compute_bitwise(opcode - compiler::kIshl, operands);
  if (opcode < compiler::kLcmp) return convert(opcode - compiler::kI2l, operands);
  compare_numbers(opcode - compiler::kLcmp, operands);
}

void shuffle(Opcode opcode, Operands& operands) {
  Value* const top = operands.top;
  if (opcode == compiler::kSwap) return std::swap(top[-1], top[-2]);
  if (opcode < compiler::kDup) {
    operands.top -= 1 + opcode - compiler::kPop;
    return;
  }
  const int copied = 1 + (opcode - compiler::kDup) / 3;
  const int skipped = (opcode - compiler::kDup) % 3;
  Value* const gap = top - copied - skipped;
  operands.top += copied;
  std::copy_backward(gap, top, operands.top);
  std::copy_n(top, copied, gap);
}

bool compare_ints(Opcode opcode, Operands& operands) {
  // Each relation is followed by its opposite.
  const int position = (opcode - compiler::kIfeq) % 6;
  const auto pop = [&] { return known(operands.pop(), "branches on").as<std::int32_t>(); };
  const std::int32_t right = opcode >= compiler::kIfIcmpeq ? pop() : 0;
  const std::int32_t left = pop();
  const bool holds = position < 2 ? left == right : position < 4 ? left < right : left > right;
  return holds == (position % 2 == 0);
}

}  // namespace offload::lookahead
