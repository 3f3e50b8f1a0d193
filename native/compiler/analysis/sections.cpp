#include "compiler/analysis/sections.hpp"

namespace offload::compiler {

Sections::Sections(const Affine& affine)
    : affine_(affine),
      function_(affine.function()),
      loops_(affine.loops()),
      positions_(function_.values.size()) {
  std::size_t position = 0;
  for (const ValueId id : function_.instructions()) positions_[id] = position++;
}

bool Sections::comes_before(ValueId a, ValueId b) const {
  return positions_[a] < positions_[b] &&
         loops_.dominators().dominates(function_[a].block, function_[b].block);
}

bool Sections::lies_within(BlockId block, const Loop* loop) const {
  return loop == nullptr || loops_.contains(*loop, block);
}

bool Sections::stores_loaded_index(ValueId store, ValueId load) const {
  const Value& write = function_[store];
  const Value& read = function_[load];
  // After a loop, the index of its last write may not be what the polynomial says.
  return write.op == Op::kStore && read.op == Op::kLoad && comes_before(store, load) &&
         lies_within(read.block, loops_.around(write.block)) &&
         affine_.of(write.operands[1]) == affine_.of(read.operands[1]);
}

std::optional<Section> Sections::swept_by(const Value& access, const Loop& loop) const {
  const Iterations* iterations = affine_.iterations(loop);
  if (iterations == nullptr || access.block == loop.header) return std::nullopt;
  const CountedLoop& counted = iterations->counted;
  const auto [stride, first] = affine_.of(access.operands[1]).split(iterations->number);
  if (function_.constant_of(counted.counter.step) != 1 || stride != Polynomial(1) ||
      lies_in(affine_.varies_in(first, access.block), loop)) {
    return std::nullopt;
  }
  return Section{first, iterations->distance, affine_.of(counted.bound)};
}

bool Sections::runs_in_every_iteration(const Value& access) const {
  const Loop* loop = loops_.around(access.block);
  return loop != nullptr && !loop->exits_early &&
         loops_.dominators().dominates(access.block, loop->latch);
}

bool Sections::sweeps_before(const Value& store, BlockId block) const {
  if (!runs_in_every_iteration(store)) return false;
  const Loop& loop = *loops_.around(store.block);
  return loops_.dominators().dominates(loop.header, block) && !loops_.contains(loop, block) &&
         lies_within(block, loop.outer);
}

}  // namespace offload::compiler
