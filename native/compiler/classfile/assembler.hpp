#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/classfile/bytecode.hpp"
#include "compiler/classfile/synthetic_class.hpp"

namespace offload::compiler {

/// Writes the bytecode of one method of a SyntheticClass. Types are given as descriptors.
class Assembler {
 public:
  /// Where a forward jump stands.
  using Jump = std::size_t;

  explicit Assembler(SyntheticClass& owner) : owner_(owner) {}

  void emit(int opcode) { code_.push_back(static_cast<std::uint8_t>(opcode)); }
  void push(std::int32_t value) { emit(kLdcW, owner_.int_entry(value)); }
  void push(const std::string& text) { emit(kLdcW, owner_.string_entry(text)); }
  /// Returns the slot of the next local.
  int load(std::string_view type, int slot);
  void store_reference(int slot);
  void on_class(Opcode opcode, const std::string& name) { emit(opcode, owner_.class_entry(name)); }
  void on_member(Opcode opcode, const ConstantPool::Reference& member);
  /// Casts, boxes, unboxes, widens or drops the top of the stack, as a method reference does.
  void convert(std::string_view from, std::string_view to);
  void give_back(std::string_view type);

  Jump jump(int opcode);
  /// Leads the jump to the next instruction.
  void land(Jump jump);

  /// Adds the method to its class.
  void finish(std::string name, std::string descriptor, unsigned modifiers);

 private:
  void emit(int opcode, int operand);
  void widen(Type from, Type to);

  SyntheticClass& owner_;
  std::vector<std::uint8_t> code_;
};

/// Such as "java/lang/Integer".
std::string box_of(Type primitive);

}  // namespace offload::compiler
