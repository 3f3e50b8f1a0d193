// A pipeline in the IR: what the front end makes, the passes change, and the CUDA writer prints.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/function.hpp"
#include "compiler/object_graph.hpp"
#include "compiler/program.hpp"
#include "compiler/trap.hpp"

namespace offload::compiler {

/// Where an instruction comes from.
struct Site {
  std::string method{};
  std::string file{};
  int line = 0;
  /// It lies in a recursive method, or in what one calls.
  bool recursive = false;

  [[nodiscard]] std::string place() const { return file + ":" + std::to_string(line); }
};

/// A value among the kernel's arguments.
struct Input {
  Type type;
  std::size_t offset;
  /// Null for a root.
  const Field* field = nullptr;
};

/// The array elements that a lane holds in registers.
struct Kept {
  Type type;
  /// How many iterations one run of the code takes.
  int at_once;
};

struct Kernel {
  ObjectGraph& graph;
  /// All of it but the source is worked out by the passes.
  Program program{};

  /// Takes one element through the stages.
  Function run{};
  /// The same, as one of an element's several threads runs it.
  std::optional<Function> run_in_lanes{};
  /// A reduction's operator, of two parameters.
  std::optional<Function> combine{};
  /// Writes its parameter to the element's place in the source array.
  std::optional<Function> put{};

  /// The first is for instructions that come from no method.
  std::vector<Site> sites{1};
  std::vector<const MachineCode*> routines{};
  /// The traps at which translation stopped. Passes treat any other as one of Java's checks.
  std::map<TrapId, Trap::Kind> stops{};

  /// Of the fields that the code uses, in their objects.
  std::map<const Field*, std::size_t> offsets{};
  std::vector<Input> inputs{};
  /// The arenas of a warp's threads are interleaved.
  bool interleaves = false;
  std::optional<Kept> kept{};
  /// What an element does that no poll counts.
  std::int64_t uncounted_statements = 0;

  /// Calls `visit` with the name of each function that there is, and the function.
  template <class Self, class Visit>
  static void for_each_function(Self& kernel, const Visit& visit) {
    visit("run", kernel.run);
    if (kernel.run_in_lanes) visit("run_in_lanes", *kernel.run_in_lanes);
    if (kernel.combine) visit("combine", *kernel.combine);
    if (kernel.put) visit("put", *kernel.put);
  }
  [[nodiscard]] std::vector<Function*> functions() {
    std::vector<Function*> all;
    for_each_function(*this, [&](std::string_view, Function& one) { all.push_back(&one); });
    return all;
  }

  /// Of a guard or a trap. One that may run an initialiser must be met just where Java would.
  [[nodiscard]] Trap::Kind trap_kind(const Value& value) const {
    const auto stop = stops.find(value.number());
    return stop == stops.end() ? Trap::Kind::kException : stop->second;
  }

  [[nodiscard]] std::vector<Node*> nodes(const Access& access) const {
    return access.nodes == nullptr ? std::vector<Node*>() : graph.nodes_in(*access.nodes);
  }
  [[nodiscard]] bool writes_shared_memory(const Value& value) const {
    return std::ranges::any_of(nodes(value.writes), &Node::is_shared);
  }

  [[nodiscard]] bool writes_device_array(const Value& value) const {
    return std::ranges::any_of(nodes(value.writes), &Node::is_resident);
  }
  /// Whether what the function has written to a device array may stand when it traps.
  [[nodiscard]] bool must_trap_in_place(const Function& function) const {
    return &function == &run && program.traps_where_java_throws;
  }
  /// Each lane would make its own objects, and a search has its own order.
  [[nodiscard]] bool may_have_lanes() const {
    return !program.has_results && !program.pipeline.searches();
  }
  [[nodiscard]] Memory arena_memory() const {
    return interleaves ? Memory::kInterleaved : Memory::kPlain;
  }
  /// Of the objects that a `new` makes.
  [[nodiscard]] Memory memory_of(const Node& node) const {
    return node.is_in_arena() ? arena_memory() : Memory::kPlain;
  }
};

}  // namespace offload::compiler
