#include "compiler/reach.hpp"

#include <algorithm>
#include <limits>

namespace offload::compiler {
namespace {

std::optional<Reach> reach_of(const Access& access, const IndexAnalysis& analysis) {
  if (access.element == nullptr) return std::nullopt;
  const IndexRange range =
      analysis.over_short_loops(access.index, std::numeric_limits<std::int32_t>::max());
  const std::int64_t stride = range.first.coefficient({IndexAnalysis::kElement});
  const auto offset = (range.first - Polynomial(stride, {IndexAnalysis::kElement})).constant();
  if (stride <= 0 || !offset) return std::nullopt;
  return Reach{stride, *offset + range.least, *offset + range.most};
}

std::optional<Reach> joined(const std::optional<Reach>& a, const std::optional<Reach>& b) {
  if (!a || !b || a->stride != b->stride) return std::nullopt;
  return Reach{a->stride, std::min(a->least, b->least), std::max(a->most, b->most)};
}

}  // namespace

void find_reaches(const IndexAnalysis& analysis) {
  if (!analysis.complete) return;
  NodeSet met;
  for (const Access& access : analysis.accesses) {
    const std::optional<Reach> reach = reach_of(access, analysis);
    for (Node* node : access.nodes) {
      if (node->is_new() || node->element_type == Type::kReference) continue;
      node->reach = met[node->id] ? joined(node->reach, reach) : reach;
      met.set(node->id);
    }
  }
}

}  // namespace offload::compiler
