#pragma once

#include <utility>
#include <vector>

#include "compiler/ir/function.hpp"

namespace offload::compiler {

/// The dominator tree of the blocks that the entry leads to, by Cooper, Harvey and Kennedy's
/// method.
class Dominators {
 public:
  explicit Dominators(const Function& function);

  /// Reverse postorder.
  [[nodiscard]] const std::vector<BlockId>& order() const { return order_; }
  /// One for each edge.
  [[nodiscard]] const std::vector<BlockId>& predecessors(BlockId block) const {
    return predecessors_[block];
  }
  /// The entry is its own.
  [[nodiscard]] BlockId immediate(BlockId block) const { return immediate_[block]; }
  /// A block dominates itself.
  [[nodiscard]] bool dominates(BlockId above, BlockId below) const {
    return first_[below] - first_[above] < size_[above];
  }
  /// Whether the edge closes a cycle.
  [[nodiscard]] bool retreats(BlockId from, BlockId to) const {
    return position_[to] <= position_[from];
  }

 private:
  [[nodiscard]] BlockId common(BlockId a, BlockId b) const;
  void number_subtrees();

  std::vector<BlockId> order_;
  std::vector<std::size_t> position_;
  std::vector<std::vector<BlockId>> predecessors_;
  std::vector<BlockId> immediate_;
  /// In a preorder of the tree, where each block's subtree starts, and its size.
  std::vector<std::size_t> first_;
  std::vector<std::size_t> size_;
};

/// The edges that lead to a block.
template <class SomeFunction>
auto edges_to(SomeFunction& function, const Dominators& dominators, BlockId block) {
  std::vector<decltype(function.blocks[0].edges.data())> edges;
  BlockId last = kNone;
  for (const BlockId from : dominators.predecessors(block)) {
    if (std::exchange(last, from) == from) continue;
    for (auto& edge : function.blocks[from].edges) {
      if (edge.to == block) edges.push_back(&edge);
    }
  }
  return edges;
}

}  // namespace offload::compiler
