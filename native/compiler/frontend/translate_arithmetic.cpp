// Constants, arithmetic and conversions. kernels/generated/java_rules.hpp says what each means.
#include <array>
#include <bit>

#include "compiler/frontend/block_translator.hpp"

namespace offload::compiler {
namespace {

// All in the order of the opcodes.
constexpr std::array kForFourTypes{Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem, Op::kNeg};
constexpr std::array kForIntegers{Op::kShl,    Op::kShr,   Op::kUshr,
                                  Op::kBitAnd, Op::kBitOr, Op::kBitXor};
constexpr std::array kComparisons{Op::kCompare, Op::kCompareNanLess, Op::kCompareNanGreater,
                                  Op::kCompareNanLess, Op::kCompareNanGreater};
constexpr std::string_view kConversionTargets = "JFDIFDIJDIJFBCS";

Op conversion_to(Type type) {
  switch (type) {
    case Type::kBoolean:
    case Type::kByte:
      return Op::kToByte;
    case Type::kChar:
      return Op::kToChar;
    case Type::kShort:
      return Op::kToShort;
    case Type::kInt:
      return Op::kToInt;
    case Type::kLong:
      return Op::kToLong;
    case Type::kFloat:
      return Op::kToFloat;
    default:
      return Op::kToDouble;
  }
}

}  // namespace

void BlockTranslator::constant() {
  const Opcode opcode = instruction_->opcode;
  ConstantPool::Constant value{Type::kInt, instruction_->operand};
  if (opcode == kLdc) {
    value = linker_.pool(owner_).constant(instruction_->operand);
  } else if (opcode == kAconstNull) {
    value.type = Type::kReference;
  } else if (opcode < kFconst0) {
    value = {Type::kLong, opcode - kLconst0};
  } else if (opcode < kDconst0) {
    value = {Type::kFloat, std::bit_cast<std::int32_t>(static_cast<float>(opcode - kFconst0))};
  } else if (opcode < kBipush) {
    value = {Type::kDouble, std::bit_cast<std::int64_t>(static_cast<double>(opcode - kDconst0))};
  }
  using Kind = ConstantPool::Constant::Kind;
  if (value.kind == Kind::kClass) return push(class_literal(owner_.resolve(value.text)));
  if (value.kind == Kind::kString) {
    Field constant = Field::made_up(Field::Source::kString);
    constant.text = value.text;
    return push(
        get_made_up(std::nullopt, std::move(constant), &owner_.resolve("java/lang/String")));
  }
  NodeSet nodes;
  if (value.type == Type::kReference) {
    nodes = {opcode == kLdc ? kOpaque : kNull};
    value.bits = static_cast<std::int64_t>(*nodes.begin());
  }
  push(emit({.type = value.type, .immediate = value.bits}, nodes));
}

void BlockTranslator::arithmetic() {
  const Opcode opcode = instruction_->opcode;
  const auto position = [&](Opcode first) { return static_cast<std::size_t>(opcode - first); };
  if (opcode == kIinc) {
    return store_local(apply(Op::kAdd, Type::kInt, {load_local(), number(instruction_->extra)}));
  }
  if (opcode >= kLcmp) {
    return push(apply(kComparisons.at(position(kLcmp)), Type::kInt, pop(2)));
  }
  const bool divides_integers = instruction_->within(kIdiv, kIneg - 1) && position(kIadd) % 4 < 2;
  if (divides_integers) require(apply(Op::kIsNotZero, Type::kInt, {peek()}), "a division by zero");
  const std::vector<Operand> operands = pop(instruction_->within(kIneg, kIshl - 1) ? 1 : 2);
  const Type type = operands.front().type;
  push(apply(
      opcode < kIshl ? kForFourTypes.at(position(kIadd) / 4) : kForIntegers.at(position(kIshl) / 2),
      type, operands));
}

Operand BlockTranslator::convert(const Operand& value, Type target) {
  return apply(conversion_to(target), target, {value});
}

void BlockTranslator::convert() {
  const auto position = static_cast<std::size_t>(instruction_->opcode - kI2l);
  push(convert(pop(), static_cast<Type>(kConversionTargets.at(position))));
}

}  // namespace offload::compiler
