#include "compiler/classfile/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace offload::compiler {
namespace {

struct Box {
  Type primitive;
  std::string_view name;
  std::string_view getter;
};

constexpr auto kBoxes = std::to_array<Box>({{Type::kBoolean, "java/lang/Boolean", "booleanValue"},
                                            {Type::kByte, "java/lang/Byte", "byteValue"},
                                            {Type::kChar, "java/lang/Character", "charValue"},
                                            {Type::kShort, "java/lang/Short", "shortValue"},
                                            {Type::kInt, "java/lang/Integer", "intValue"},
                                            {Type::kLong, "java/lang/Long", "longValue"},
                                            {Type::kFloat, "java/lang/Float", "floatValue"},
                                            {Type::kDouble, "java/lang/Double", "doubleValue"}});

const Box& box_for(Type primitive) {
  return *std::ranges::find(kBoxes, primitive, &Box::primitive);
}

/// The primitive that a class boxes, or `otherwise`.
Type unboxed(std::string_view descriptor, Type otherwise) {
  const auto* found = std::ranges::find(kBoxes, class_name_in(descriptor), &Box::name);
  return found == kBoxes.end() ? otherwise : found->primitive;
}

/// Among the opcodes that differ only in type.
int position_of(Type type) {
  return static_cast<int>(std::string_view("IJFDLV").find(static_cast<char>(promoted(type))));
}

}  // namespace

std::string box_of(Type primitive) { return std::string(box_for(primitive).name); }

void Assembler::emit(int opcode, int operand) {
  emit(opcode);
  append_short(code_, operand);
}

int Assembler::load(std::string_view type, int slot) {
  emit(kWide);
  emit(kIload + position_of(type_of(type)), slot);
  return slot + (takes_two_slots(type_of(type)) ? 2 : 1);
}

void Assembler::store_reference(int slot) {
  emit(kWide);
  emit(kAstore, slot);
}

void Assembler::on_member(Opcode opcode, const ConstantPool::Reference& member) {
  emit(opcode, owner_.member_entry(member));
}

void Assembler::widen(Type from, Type to) {
  const int source = position_of(from);
  const int target = position_of(to);
  if (source < target) emit(kI2l + 3 * source + target - 1);
}

void Assembler::convert(std::string_view from, std::string_view to) {
  const Type source = type_of(from);
  const Type target = type_of(to);
  if (from == to || source == Type::kVoid) return;
  if (target == Type::kVoid) return emit(takes_two_slots(source) ? kPop2 : kPop);
  if (source != Type::kReference) {
    const Type primitive = target == Type::kReference ? unboxed(to, source) : target;
    widen(source, primitive);
    if (target != Type::kReference) return;
    const std::string box = box_of(primitive);
    return on_member(kInvokestatic,
                     {box, "valueOf", fmt::format("({})L{};", static_cast<char>(primitive), box)});
  }
  if (target == Type::kReference) return on_class(kCheckcast, class_name_in(to));
  const Type primitive = unboxed(from, target);
  const bool is_number = primitive != Type::kBoolean && primitive != Type::kChar;
  const std::string box = is_number ? "java/lang/Number" : box_of(primitive);
  on_class(kCheckcast, box);
  on_member(
      kInvokevirtual,
      {box, std::string(box_for(primitive).getter), {'(', ')', static_cast<char>(primitive)}});
  widen(primitive, target);
}

void Assembler::give_back(std::string_view type) { emit(kIreturn + position_of(type_of(type))); }

Assembler::Jump Assembler::jump(int opcode) {
  const Jump at = code_.size();
  emit(opcode, 0);
  return at;
}

void Assembler::land(Jump jump) {
  const std::size_t distance = code_.size() - jump;
  if (!std::in_range<std::int16_t>(distance))
    throw TooMuchCode("an invokedynamic has too many arguments");
  code_[jump + 1] = static_cast<std::uint8_t>(distance >> 8U);
  code_[jump + 2] = static_cast<std::uint8_t>(distance);
}

void Assembler::finish(std::string name, std::string descriptor, unsigned modifiers) {
  owner_.add_method(std::move(name), std::move(descriptor), modifiers, std::move(code_));
}

}  // namespace offload::compiler
