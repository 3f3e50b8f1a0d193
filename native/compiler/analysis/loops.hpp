#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "compiler/analysis/dominators.hpp"

namespace offload::compiler {

/// A natural loop. Once loops are canonical, its header has two predecessors, which end in jumps.
struct Loop {
  BlockId header;
  BlockId preheader = kNone;
  BlockId latch = kNone;
  const Loop* outer = nullptr;
  /// 1 for an outermost loop.
  int depth = 1;
  /// A block other than the header has an edge that leaves it.
  bool exits_early = false;
  /// Those of inner loops too, in reverse postorder.
  std::vector<BlockId> blocks{};
};

/// Whether `inner`, which may be null, is `outer` or lies in it.
bool lies_in(const Loop* inner, const Loop& outer);
inline int depth_of(const Loop* loop) { return loop == nullptr ? 0 : loop->depth; }

/// In the loop, or in those that lie in it.
template <class Test>
bool any_instruction(const Function& function, const Loop& loop, const Test& test) {
  return std::ranges::any_of(loop.blocks, [&](BlockId block) {
    return std::ranges::any_of(function.blocks[block].code,
                               [&](ValueId id) { return test(function[id]); });
  });
}

/// Holds as long as the edges do. Instructions may come, go and move.
class Loops : Immovable {
 public:
  explicit Loops(const Function& function);

  [[nodiscard]] const Dominators& dominators() const { return dominators_; }
  /// Each comes after those that lie in it, and after those that run before it.
  [[nodiscard]] const std::vector<const Loop*>& inner_first() const { return inner_first_; }
  /// The innermost, or null. A constant's block, kNone, lies in no loop.
  [[nodiscard]] const Loop* around(BlockId block) const {
    return block < around_.size() ? around_[block] : nullptr;
  }
  [[nodiscard]] bool contains(const Loop& loop, BlockId block) const {
    return lies_in(around(block), loop);
  }
  /// Otherwise some cycle can be entered at two blocks, as none of javac's can. It is no Loop.
  [[nodiscard]] bool is_reducible() const { return reducible_; }
  /// Of the loop's own blocks, those that each whole iteration runs, in order.
  [[nodiscard]] std::vector<BlockId> always_run(const Loop& loop) const;

 private:
  void find_loop(BlockId header);
  void describe(const Function& function, BlockId block);
  void sort_inner_first();

  Dominators dominators_;
  std::deque<Loop> loops_;
  std::vector<Loop*> around_;
  std::vector<const Loop*> inner_first_;
  bool reducible_ = true;
};

bool has_inner_loops(const Loops& loops, const Loop& loop);

}  // namespace offload::compiler
