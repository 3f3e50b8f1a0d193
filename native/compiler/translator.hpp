// Bytecode to IR. It interprets the code over types and nodes in place of values, and writes each
// block anew whenever it learns more, until nothing changes.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/ir.hpp"
#include "compiler/linker.hpp"

namespace offload::compiler {

/// Both count a method once for each path of calls that leads to it.
inline constexpr std::size_t kMostInstructions = 60'000;
inline constexpr int kDeepestCall = 40;
/// Recursion is unrolled until it has taken this many, or is this deep in a method with a loop.
inline constexpr std::size_t kMostRecursiveInstructions = 6000;
inline constexpr int kDeepestRecursionInLoops = 16;

struct Frame {
  std::map<int, Operand> locals;
  /// One operand for each value, whatever its width.
  std::vector<Operand> stack;
};

/// A Function, with what is known of it so far.
struct Activation : Function {
  Activation* caller = nullptr;
  int call_line = 0;
  int depth = 0;
  /// What its callers hold while it runs.
  NodeSet held{};

  std::vector<std::optional<Frame>> entries{};
  std::set<BlockId> pending{};
  int round = 0;
  /// By the offset of the instruction, and then by method or dimension.
  std::map<std::pair<int, const Method*>, Activation*> callees{};
  std::map<std::tuple<int, std::size_t, Class*>, Node*> allocations{};

  /// Adds a way into the block.
  void flow_to(BlockId block, const Frame& frame);
};

class Translator : Immovable {
 public:
  explicit Translator(ObjectGraph& graph);

  /// Adds a method that the kernel itself calls, on an object of `receiver`.
  Function& add_entry(const Method& method, const Node& receiver);
  /// Brings all functions up to date with the graph. Throws Refusal.
  void settle();

  [[nodiscard]] const std::vector<Trap>& traps() const { return traps_; }
  /// Whether an exception might be caught before it leaves the lambda.
  [[nodiscard]] bool has_handlers() const { return has_handlers_; }

  /// The source that the functions' calls of machine code need.
  [[nodiscard]] std::string machine_source() const;

  // For BlockTranslator.
  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] Linker& linker() { return linker_; }
  /// `nesting` is how many of the callers may be running the same method on the same object.
  Activation& activate(const Method& method, Activation* caller, int line, int nesting);
  void translate(Activation& function, const std::vector<Operand>& arguments, const NodeSet& held);
  TrapId trap(const Activation& function, int line, Trap cause);
  const MachineCode* machine_code(const Method& method);
  /// Records a store into an object that the kernel makes.
  void add_contents(Place& place, const NodeSet& nodes);

 private:
  ObjectGraph& graph_;
  Linker linker_;
  std::deque<Activation> activations_;
  std::vector<std::pair<Activation*, std::vector<Operand>>> entries_;
  std::vector<Trap> traps_;
  std::map<std::tuple<const Method*, int, std::string>, TrapId> trap_ids_;
  /// By the method's full name.
  std::map<std::string, const MachineCode*> machine_code_;
  std::size_t instructions_ = 0;
  std::size_t recursive_instructions_ = 0;
  int round_ = 0;
  bool contents_grew_ = false;
  bool has_handlers_ = false;
};

}  // namespace offload::compiler
