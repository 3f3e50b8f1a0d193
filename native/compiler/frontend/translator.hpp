// Bytecode to fragments of IR. It interprets the code over types and nodes in place of values, and
// writes each block anew whenever it learns more, until nothing changes.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/activation.hpp"
#include "compiler/trap.hpp"

namespace offload::compiler {

/// Both count a method once for each path of calls that leads to it.
inline constexpr std::size_t kMostInstructions = 60'000;
inline constexpr int kDeepestCall = 40;
/// Recursion is unrolled until it has taken this many, or is this deep in a method with a loop.
inline constexpr std::size_t kMostRecursiveInstructions = 6000;
inline constexpr int kDeepestRecursionInLoops = 16;

class Translator : Immovable {
 public:
  explicit Translator(ObjectGraph& graph);

  /// Adds a method that the kernel itself calls, on an object of `receiver`.
  Activation& add_entry(const Method& method, const Node& receiver);
  /// Brings all functions up to date with the graph. Throws Refusal.
  void settle();

  [[nodiscard]] const std::vector<Trap>& traps() const { return traps_; }
  /// Whether an exception might be caught before it leaves the lambda.
  [[nodiscard]] bool has_handlers() const { return has_handlers_; }

  /// By the immediate of each kMachineCall.
  [[nodiscard]] const std::vector<const MachineCode*>& routines() const { return routines_; }

  // For BlockTranslator.
  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] Linker& linker() { return linker_; }
  /// `nesting` is how many of the callers may be running the same method on the same object.
  Activation& activate(const Method& method, Activation* caller, int line, int nesting);
  void translate(Activation& function, const std::vector<Operand>& arguments, const NodeSet& held);
  TrapId trap(const Activation& function, int line, Trap cause);
  /// Its place among the routines, or kNone if the JVM goes by its bytecode.
  std::size_t routine(const Method& method);
  /// Records a store into an object that the kernel makes.
  void add_contents(Place& place, const NodeSet& nodes);

 private:
  ObjectGraph& graph_;
  Linker linker_;
  std::deque<Activation> activations_;
  std::vector<std::pair<Activation*, std::vector<Operand>>> entries_;
  std::vector<Trap> traps_;
  std::map<std::tuple<const Method*, int, std::string>, TrapId> trap_ids_;
  std::vector<const MachineCode*> routines_;
  std::map<const Method*, std::size_t> routine_numbers_;
  std::size_t instructions_ = 0;
  std::size_t recursive_instructions_ = 0;
  std::size_t live_values_ = 0;
  int round_ = 0;
  bool contents_grew_ = false;
  bool has_handlers_ = false;
};

}  // namespace offload::compiler
