// Bytecode to fragments of IR. It interprets the code over types and nodes in place of values, and
// writes each block anew whenever it learns more, until nothing changes.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/activation.hpp"
#include "compiler/frontend/cold_code.hpp"
#include "compiler/trap.hpp"

namespace offload::compiler {

/// Both count a method once for each path of calls that leads to it.
inline constexpr std::size_t kMostInstructions = 60'000;
inline constexpr int kDeepestCall = 128;

class Translator : Immovable {
 public:
  Translator(ObjectGraph& graph, ColdCode cold);

  /// Adds a method that the kernel itself calls.
  Activation& add_entry(const Method& method);
  /// Brings all functions up to date with the graph. `translate_entries` must call `translate` for
  /// each of those. Throws Refusal.
  void settle(const std::function<void()>& translate_entries);

  [[nodiscard]] const std::vector<Trap>& traps() const { return traps_; }
  /// Whether an exception might be caught before it leaves the lambda.
  [[nodiscard]] bool has_handlers() const { return has_handlers_; }

  /// Whether the code locks an object that it has not made.
  [[nodiscard]] bool has_shared_locks() const { return has_shared_locks_; }
  /// Whether a guard may fail where Java throws nothing.
  [[nodiscard]] bool has_own_guards() const { return has_own_guards_; }
  /// By the immediate of each kMachineCall.
  [[nodiscard]] const std::vector<const MachineCode*>& routines() const { return routines_; }

  // For BlockTranslator.
  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] Linker& linker() { return linker_; }
  struct Call {
    Activation& caller;
    BlockId block;
    const Instruction& instruction;
    const Method& called;
  };
  /// A new activation, or for a recursive call the one that is running. Throws Unsupported or
  /// Unreached.
  Activation& callee_for(const Call& call, const Method& method,
                         const std::vector<Operand>& arguments);
  void translate(Activation& function, const std::vector<Operand>& arguments, const NodeSet& held);
  /// For an activation that is running, and so being translated.
  void reenter(Activation& function, const std::vector<Operand>& arguments, const NodeSet& held);
  TrapId trap(const Activation& function, int line, Trap cause, const std::string& way_round = {});
  void note_shared_lock() { has_shared_locks_ = true; }
  void note_own_guard() { has_own_guards_ = true; }
  /// Its place among the routines, or kNone if the JVM goes by its bytecode.
  std::size_t routine(const Method& method);
  /// For objects that the kernel gives to the JVM. Throws Refusal.
  void note_escapes(const NodeSet& nodes);
  /// Records a store.
  void add_contents(Place& place, const NodeSet& nodes);
  /// Code that has been translated may depend on what has now been learnt.
  void note_growth() { contents_grew_ = true; }

 private:
  Activation& activate(Activation function);
  Activation* repeated_by(const Call& call, const Method& method,
                          const std::vector<Operand>& arguments);
  /// Returns whether the callers hold more than was known.
  static bool pass_arguments(Activation& function, const std::vector<Operand>& arguments,
                             const NodeSet& held);

  ObjectGraph& graph_;
  const ColdCode cold_;
  Linker linker_;
  std::deque<Activation> activations_;

  std::vector<Trap> traps_;
  using Line = std::pair<const Method*, int>;
  /// By the line, the user's line that led there, and the construct.
  std::map<std::tuple<Line, Line, std::string>, TrapId> trap_ids_;
  std::vector<const MachineCode*> routines_;
  std::map<const Method*, std::size_t> routine_numbers_;
  std::size_t instructions_ = 0;
  std::size_t unrolled_instructions_ = 0;
  std::size_t live_values_ = 0;
  int round_ = 0;
  bool contents_grew_ = false;
  bool has_handlers_ = false;
  bool has_own_guards_ = false;
  bool has_shared_locks_ = false;
};

}  // namespace offload::compiler
