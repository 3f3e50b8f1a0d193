#pragma once

#include <vector>

#include "compiler/frontend/stages.hpp"
#include "compiler/program.hpp"

namespace offload::compiler {

/// Compiles one pipeline. The caller walks the heap from the roots, adds what it finds to the
/// graph, and calls `update`, until a walk finds nothing new. Then it calls `finish`.
class Compilation : Immovable {
 public:
  explicit Compilation(Pipeline pipeline, ColdCode cold = {})
      : stages_(std::move(pipeline), graph_, std::move(cold)) {}

  [[nodiscard]] ObjectGraph& graph() { return graph_; }
  [[nodiscard]] Place& source_root() { return stages_.source_root(); }
  /// For each stage, the root of its function.
  [[nodiscard]] const std::vector<Place*>& function_roots() const {
    return stages_.function_roots();
  }

  /// These two throw Refusal or Unsupported.
  void update() { stages_.update(); }
  Program finish();

  [[nodiscard]] const std::vector<Trap>& traps() const { return stages_.translator().traps(); }
  [[nodiscard]] bool has_handlers() const { return stages_.translator().has_handlers(); }
  /// After `finish`: the traps at which paths end, and so not those of checks.
  [[nodiscard]] const std::vector<TrapId>& stops() const { return stops_; }
  /// After `finish`: why no element can get through, or null.
  [[nodiscard]] const Trap* obstacle() const { return obstacle_; }
  /// The same for elements whose loops are not empty.
  [[nodiscard]] const Trap* obstacle_in_loops() const { return stages_.obstacle_in_loops(); }

  /// After `finish`: what the code may do but give a result or throw, if anything.
  [[nodiscard]] std::optional<std::string> side_effect() const;

 private:
  void find_stops(Kernel& kernel);
  void check_draws(Kernel& kernel) const;
  [[nodiscard]] std::optional<std::string> effect_of_kernel() const;
  void check_second_run() const;

  ObjectGraph graph_;
  Stages stages_;
  std::vector<TrapId> stops_;
  const Trap* obstacle_ = nullptr;
  bool draws_ = false;
};

}  // namespace offload::compiler
