#pragma once

#include <span>
#include <vector>

#include "compiler/frontend/inliner.hpp"
#include "compiler/frontend/translator.hpp"

namespace offload::compiler {

/// The trap that best explains why code never gets to its end. An initialiser, or more
/// translation, may cure it.
const Trap* worst_trap(const std::vector<Trap>& traps, std::span<const TrapId> stops);

/// A pipeline's stages, with the user's function of each.
class Stages : Immovable {
 public:
  Stages(Pipeline pipeline, ObjectGraph& graph, ColdCode cold = {});

  [[nodiscard]] Place& source_root() { return source_; }
  [[nodiscard]] const std::vector<Place*>& function_roots() const { return roots_; }
  [[nodiscard]] const Translator& translator() const { return translator_; }

  /// Brings the translation up to date with the graph.
  void update();
  /// Joins all stages into the kernel's functions.
  Kernel build();

  /// These two hold after `build`. See Compilation.
  [[nodiscard]] const std::vector<TrapId>& stops() const { return stops_; }
  [[nodiscard]] const Trap* obstacle() const { return obstacle_; }
  /// Unsupported code that an element avoids only by skipping a loop, or null.
  [[nodiscard]] const Trap* obstacle_in_loops() const;

 private:
  [[nodiscard]] Type input_of(std::size_t stage) const;
  const Method& function_method(std::size_t stage, Class& type) const;
  void add_entries();
  NodeSet source_elements();
  void translate_elements();
  void translate_stretch();
  ValueId root(Inliner& code, const Place& place);
  ValueId call(Inliner& code, Activation& function, std::vector<ValueId> arguments);
  ValueId call(Inliner& code, std::size_t stage, std::vector<ValueId> arguments);
  Value source_access(Inliner& code, Op op);
  static void drop_unless(Inliner& code, ValueId condition);
  /// These two return what reaches the terminal.
  ValueId build_element(Inliner& code);
  ValueId build_stretch(Inliner& code);

  const Pipeline pipeline_;
  ObjectGraph& graph_;
  Translator translator_;
  Place& source_;
  std::vector<Place*> roots_;
  /// For each stage; null where it has no function.
  std::vector<Activation*> functions_;
  /// Makes the stream of a stretch.
  Activation* opening_ = nullptr;
  std::vector<TrapId> stops_;
  const Trap* obstacle_ = nullptr;
};

}  // namespace offload::compiler
