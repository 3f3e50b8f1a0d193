// Constants, arithmetic and conversions. kernels/generated/java_rules.hpp says what each means.
#include <array>
#include <bit>

#include "compiler/block_translator.hpp"

namespace offload::compiler {
namespace {

// All in the order of the opcodes.
constexpr std::array<std::string_view, 6> kForFourTypes{"add", "sub", "mul", "div", "rem", "neg"};
constexpr std::array<std::string_view, 6> kForIntegers{"shl",     "shr",    "ushr",
                                                       "bit_and", "bit_or", "bit_xor"};
constexpr std::array<std::string_view, 5> kComparisons{"compare", "compare_nan_less",
                                                       "compare_nan_greater", "compare_nan_less",
                                                       "compare_nan_greater"};
constexpr std::string_view kConversionTargets = "JFDIFDIJDIJFBCS";

std::string_view conversion_to(Type type) {
  switch (type) {
    case Type::kByte:
      return "to_byte";
    case Type::kChar:
      return "to_char";
    case Type::kShort:
      return "to_short";
    case Type::kInt:
      return "to_int";
    case Type::kLong:
      return "to_long";
    case Type::kFloat:
      return "to_float";
    default:
      return "to_double";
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
  Operand operand = Operand::constant(value.type, value.bits);
  if (value.type == Type::kReference) {
    const NodeId node = opcode == kLdc ? kOpaque : kNull;
    operand.number = static_cast<std::int64_t>(node);
    operand.nodes = only(node);
  }
  push(std::move(operand));
}

void BlockTranslator::arithmetic() {
  const Opcode opcode = instruction_->opcode;
  const auto position = [&](Opcode first) { return static_cast<std::size_t>(opcode - first); };
  if (opcode == kIinc) {
    const Operand step = Operand::constant(Type::kInt, instruction_->extra);
    return store_local(instruction_->operand,
                       Operand::apply("add", Type::kInt, {local(instruction_->operand), step}));
  }
  if (opcode >= kLcmp) {
    return push(Operand::apply(kComparisons.at(position(kLcmp)), Type::kInt, pop(2)));
  }
  const bool divides_integers = instruction_->within(kIdiv, kIneg - 1) && position(kIadd) % 4 < 2;
  if (divides_integers && (peek().kind != Operand::Kind::kConstant || peek().number == 0)) {
    if (peek().kind == Operand::Kind::kApply) capture(peek());
    require(Operand::apply("is_not_zero", Type::kInt, {peek()}), "a division by zero");
  }
  std::vector<Operand> operands = pop(instruction_->within(kIneg, kIshl - 1) ? 1 : 2);
  const Type type = operands.front().type;
  push(Operand::apply(
      opcode < kIshl ? kForFourTypes.at(position(kIadd) / 4) : kForIntegers.at(position(kIshl) / 2),
      type, std::move(operands)));
}

void BlockTranslator::convert() {
  const auto position = static_cast<std::size_t>(instruction_->opcode - kI2l);
  const auto target = static_cast<Type>(kConversionTargets.at(position));
  push(Operand::apply(conversion_to(target), promoted(target), pop(1)));
}

}  // namespace offload::compiler
