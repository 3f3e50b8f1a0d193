#include "compiler/analysis/reach.hpp"

#include <algorithm>
#include <limits>

#include "compiler/analysis/affine.hpp"

namespace offload::compiler {
namespace {

std::optional<Reach> reach_of(const Value& access, const Affine& affine) {
  if (access.op != Op::kLoad && access.op != Op::kStore) return std::nullopt;
  const IndexRange range = affine.over_short_loops(affine.of(access.operands[1]), access.block,
                                                   std::numeric_limits<std::int32_t>::max());
  const std::int64_t stride = range.first.coefficient({Affine::kElement});
  const auto offset = (range.first - Polynomial(stride, {Affine::kElement})).constant();
  if (stride <= 0 || !offset) return std::nullopt;
  return Reach{stride, *offset + range.least, *offset + range.most};
}

std::optional<Reach> joined(const std::optional<Reach>& a, const std::optional<Reach>& b) {
  if (!a || !b || a->stride != b->stride) return std::nullopt;
  return Reach{a->stride, std::min(a->least, b->least), std::max(a->most, b->most)};
}

}  // namespace

void find_reaches(Kernel& kernel) {
  NodeSet met;
  const auto note = [&](const Access& access, const std::optional<Reach>& reach) {
    for (Node* node : kernel.nodes(access)) {
      if (node->is_new() || !node->is_array() || node->element_type == Type::kReference) continue;
      node->reach = met.insert(node->id) ? reach : joined(node->reach, reach);
    }
  };
  for (const Function* function : kernel.functions()) {
    const Affine affine(*function);
    for (const ValueId id : function->instructions()) {
      const Value& value = (*function)[id];
      const std::optional<Reach> reach = reach_of(value, affine);
      note(value.reads, reach);
      note(value.writes, reach);
    }
  }
}

}  // namespace offload::compiler
