// What the front end knows of a method. Each call site has a copy of its callee, so every reference
// is known by the few nodes that it can point to there.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/classfile/control_flow.hpp"
#include "compiler/ir/function.hpp"
#include "compiler/object_graph.hpp"

namespace offload::compiler {

/// What a local or a place on the operand stack holds.
struct Operand {
  enum class Role : std::uint8_t {
    kPlain,
    kFresh,  ///< The object of the `new` at `offset`, until it is constructed.
    kSelf,   ///< A constructor's `this`.
  };

  Type type = Type::kVoid;
  /// In the Fragment that is being written.
  ValueId value = kNone;
  NodeSet nodes{};
  Role role = Role::kPlain;
  int offset = 0;
  /// An int or a long that is the same whenever the code gets here.
  std::optional<std::int64_t> constant{};

  /// Allows for `other` too. Returns whether that has changed it.
  bool widen(const Operand& other);
  [[nodiscard]] bool has_role_of(const Operand& other) const {
    return role == other.role && offset == other.offset;
  }
};

struct Frame {
  /// Only the live ones.
  std::map<int, Operand> locals;
  /// One operand for each value, whatever its width.
  std::vector<Operand> stack;

  /// In the order of a block's parameters.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (auto& [slot, local] : locals) visit(local);
    for (Operand& operand : stack) visit(operand);
  }
};

struct Activation;

struct CallTarget {
  Activation* callee;
  /// The receivers' classes, where there is a choice.
  std::vector<int> class_ids{};
  /// The callee is running already.
  bool recurs = false;
};

/// One basic block of bytecode as IR. A value's id is its place in `code`, and its site is its
/// line.
struct Fragment {
  /// The parameters come first. The last is a terminator, or a call that never returns.
  std::vector<Value> code;
  /// To the method's blocks.
  std::vector<Edge> edges;
  /// By the immediate of each kCall.
  std::vector<std::vector<CallTarget>> calls;
};

struct Activation {
  const Method* method = nullptr;
  const ControlFlow* code = nullptr;
  /// As the caller names it, which may be what a substitute stands for.
  const Method* called = nullptr;
  Activation* caller = nullptr;
  int call_offset = 0;
  int call_line = 0;
  int depth = 0;
  /// It, or something that it calls, calls it again.
  bool is_recursive = false;
  /// The call, this or an outer one, that may be cold; and in that one, how much more code it may
  /// take.
  Activation* cold_call = nullptr;
  std::size_t allowance = 0;
  /// All that each argument has been.
  std::vector<NodeSet> arguments{};
  /// What its callers hold while it runs.
  NodeSet held{};
  /// The arguments that it reads, which are the parameters of its first block.
  std::vector<std::size_t> live_arguments{};
  std::optional<Operand> result{};
  bool can_return = false;

  // For each block.
  std::vector<std::optional<Frame>> entries{};
  std::vector<Fragment> fragments{};
  std::vector<bool> reachable{};

  std::set<BlockId> pending{};
  int round = 0;
  /// By the offset of the instruction, and then by method or dimension, and by class.
  std::map<std::tuple<int, const Method*, const Class*>, Activation*> callees{};
  std::map<std::tuple<int, std::size_t, Class*>, Node*> allocations{};

  /// A constructor returns its `this`, which is therefore live throughout.
  [[nodiscard]] bool is_self(int slot) const { return slot == 0 && method->is_constructor(); }
  /// Adds a way into the block, and returns the edge for it.
  Edge flow_to(BlockId block, Frame frame);
  /// A block may stop leading anywhere once more is known of its operands.
  void find_reachable();
};

}  // namespace offload::compiler
