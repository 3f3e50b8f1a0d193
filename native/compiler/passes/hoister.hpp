#pragma once

#include <functional>
#include <set>

#include "compiler/analysis/loops.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Moves instructions from a canonical loop to its preheader. It must be given the blocks that
/// every iteration runs, in their order, so that an instruction's guards go before it does.
class Hoister : Immovable {
 public:
  Hoister(const Kernel& kernel, Function& function, const Loops& loops, const Loop& loop);

  [[nodiscard]] bool is_invariant(ValueId id) const {
    return !loops_.contains(loop_, function_[id].block);
  }

  /// Moves the invariant instructions that are safe anywhere.
  void hoist_pure(BlockId block);
  /// Also moves guards and what they protect. `adapt` sees each of those first, and each other
  /// guard, which it may take over by returning true.
  void hoist_guarded(BlockId block, const std::function<bool(Value&, bool invariant)>& adapt = {});

 private:
  [[nodiscard]] bool has_invariant_operands(const Value& value) const;
  [[nodiscard]] bool is_safe_anywhere(const Value& value) const;
  /// Moves it, or leaves it.
  bool move_if(bool wanted, ValueId id);

  const Kernel& kernel_;
  Function& function_;
  const Loops& loops_;
  const Loop& loop_;
  /// The references whose class or nullness a guard checks in a block that not every iteration
  /// runs. If all paths have one, a later read has no guard of its own that could move with it.
  std::set<ValueId> checked_in_branches_;
  /// An instruction has been met that no guard may pass.
  bool blocked_ = false;
};

}  // namespace offload::compiler
