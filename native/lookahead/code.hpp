// A method as the interpreter runs it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/classes.hpp"
#include "compiler/classfile/bytecode.hpp"
#include "lookahead/builtins.hpp"
#include "lookahead/value.hpp"

namespace offload::lookahead {

struct Code;

enum class Action : std::uint8_t {
  kLink,  ///< It names something in the constant pool, and becomes another once that is found.
  kStop,
  kArrive,  ///< At a parallel terminal.
  kNothing,
  kPush,
  kPushString,
  kPushClass,
  kLoad,
  kStore,
  kIncrement,
  kShuffle,
  kCompute,
  kCompareInts,
  kCompareReferences,
  kJump,
  kSwitch,
  kCall,
  kDispatch,
  kReturn,
  kNewObject,
  kNewArray,
  kGetField,
  kSetField,
  kGetStatic,
  kSetStatic,
  kLength,
  kGetElement,
  kSetElement,
  kTestType,
};

/// An instruction with its operands worked out. Its `targets` are the indices of steps.
struct Step : compiler::Instruction {
  Action action = Action::kLink;
  /// Of what it loads, stores, pushes or returns.
  Type type = Type::kVoid;
  /// A field's position in a new object, that object's fields, or a call's slots of arguments.
  int count = 0;
  Value constant{};
  /// A string constant, or the deed at which the path stops.
  std::string text{};
  const compiler::Field* field = nullptr;
  const compiler::Method* method = nullptr;
  /// The class that it names. For a dispatch, the last receiver's, to which `callee` belongs.
  compiler::Class* named = nullptr;
  Code* callee = nullptr;
  /// What was last found to be the callee of a live frame that stood here.
  const Code* returned_from = nullptr;
};

struct Code {
  explicit Code(const compiler::Method& declared);

  /// Null if no instruction starts there.
  Step* step_at(int offset);

  const compiler::Method& method;
  /// Empty for a native or an abstract method.
  std::vector<Step> steps;
  /// In slots. The locals start with the arguments, and those with the receiver.
  int arguments = 0;
  int locals = 0;
  Type result = Type::kVoid;
  Builtin builtin = nullptr;
  bool enters_monitors = false;
};

int argument_slots(const compiler::Method& method);

}  // namespace offload::lookahead
