// The typed form of a method. Each call site has a copy of its callee, so every reference is known
// by the few nodes that it can point to there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/control_flow.hpp"
#include "compiler/object_graph.hpp"

namespace offload::compiler {

/// A value that takes no effect and no memory to work out.
struct Operand {
  enum class Kind : std::uint8_t {
    kConstant,   ///< `number` is its bits. For a reference it is kNull or kOpaque.
    kApply,      ///< A function of kernels/generated.
    kTemporary,  ///< Set once, and used inside one block.
    kLocal,
    kStack,  ///< What stays on the operand stack between blocks.
    kFresh,  ///< The object of the `new` at offset `number`, until it is constructed.
    kSelf,   ///< A constructor's `this`.
    kStatics,
    kInput,  ///< The one at offset `number` among the kernel's.
  };

  Kind kind = Kind::kConstant;
  Type type = Type::kVoid;
  std::int64_t number = 0;
  std::string_view function{};
  std::vector<Operand> arguments{};
  NodeSet nodes{};

  static Operand constant(Type type, std::int64_t bits) { return {Kind::kConstant, type, bits}; }
  static Operand apply(std::string_view function, Type result, std::vector<Operand> arguments) {
    return {Kind::kApply, result, 0, function, std::move(arguments)};
  }
};

using TrapId = std::size_t;

/// A reason for a thread to give up.
struct Trap {
  enum class Kind : std::uint8_t { kException, kUnsupported, kInitialiser, kArenaFull };

  Kind kind;
  /// The construct, and where it is.
  std::string message;
  Class* awaited = nullptr;
};

struct Function;

namespace op {

struct Assign {
  Operand target;
  Operand value;
};

struct Require {
  Operand condition;
  TrapId trap;
};

/// The array is not null.
struct Element {
  Operand array;
  Operand index;
  Type type;
  TrapId out_of_bounds;
};

struct Load {
  Operand result;
  Element from;
};

struct Store {
  Element to;
  Operand value;
};

/// As System.arraycopy.
struct CopyRange {
  Element from;
  Element to;
  Operand count;
};

/// As Arrays.sort.
struct SortRange {
  Element from;
  Operand count;
};

struct GetField {
  Operand result;
  Operand object;
  const Field* field;
};

struct PutField {
  Operand object;
  const Field* field;
  Operand value;
};

/// An object, or an array with a node and a length for each dimension.
struct New {
  Operand result;
  std::vector<Node*> nodes;
  std::vector<Operand> lengths;
};

struct Call {
  struct Target {
    Function* function;
    /// The receivers' classes, where there is a choice.
    std::vector<int> class_ids;
  };

  Operand result;
  std::vector<Operand> arguments;
  std::vector<Target> targets;
};

struct Jump {
  BlockId to;
};

struct Branch {
  Operand left;
  std::string_view relation;
  Operand right;
  BlockId if_true;
  BlockId if_false;
};

struct Switch {
  Operand value;
  std::vector<int> keys;
  /// One for each key, and then the default.
  std::vector<BlockId> targets;
};

struct Return {
  Operand value;
};

struct Stop {
  TrapId trap;
};

}  // namespace op

struct Statement {
  int line;
  std::variant<op::Assign, op::Require, op::Load, op::Store, op::CopyRange, op::SortRange,
               op::GetField, op::PutField, op::New, op::Call, op::Jump, op::Branch, op::Switch,
               op::Return, op::Stop>
      op;
};

struct Function {
  struct Block {
    /// The last one leaves the block.
    std::vector<Statement> statements;
    std::vector<BlockId> successors;
    bool reachable = false;
  };

  const Method* method = nullptr;
  const ControlFlow* code = nullptr;
  std::vector<Operand> parameters{};
  /// Its type, and the nodes of all that it returns.
  Operand result{};
  bool can_return = false;
  /// It is a further copy of a method that is running already.
  bool recursive = false;
  std::vector<Block> blocks{};
};

}  // namespace offload::compiler
