#include "compiler/analysis/dominators.hpp"

#include <ranges>
#include <utility>

namespace offload::compiler {

Dominators::Dominators(const Function& function)
    : order_(function.reverse_postorder()),
      position_(function.blocks.size(), kNone),
      predecessors_(function.blocks.size()),
      immediate_(function.blocks.size(), kNone),
      first_(function.blocks.size()),
      size_(function.blocks.size()) {
  for (std::size_t position = 0; position < order_.size(); ++position) {
    const BlockId block = order_[position];
    position_[block] = position;
    for (const Edge& edge : function.blocks[block].edges) predecessors_[edge.to].push_back(block);
  }
  immediate_[0] = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId block : order_ | std::views::drop(1)) {
      BlockId found = kNone;
      // From the last, a row of early returns is climbed once, and not once for each.
      for (const BlockId from : std::views::reverse(predecessors_[block])) {
        if (immediate_[from] != kNone) found = found == kNone ? from : common(found, from);
      }
      changed |= std::exchange(immediate_[block], found) != found;
    }
  }
  number_subtrees();
}

BlockId Dominators::common(BlockId a, BlockId b) const {
  while (a != b) {
    BlockId& later = position_[a] > position_[b] ? a : b;
    later = immediate_[later];
  }
  return a;
}

void Dominators::number_subtrees() {
  for (const BlockId block : std::views::reverse(order_)) {
    ++size_[block];
    if (block != 0) size_[immediate_[block]] += size_[block];
  }
  std::vector<std::size_t> taken(size_.size(), 1);
  for (const BlockId block : order_ | std::views::drop(1)) {
    const BlockId above = immediate_[block];
    first_[block] = first_[above] + std::exchange(taken[above], taken[above] + size_[block]);
  }
}

}  // namespace offload::compiler
