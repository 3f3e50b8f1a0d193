// The walk's way through arrays of references, one element at a time.
#include <algorithm>

#include "heap/heap_walk.hpp"
#include "heap/reach.hpp"
#include "heap/shapes.hpp"
#include "plan/tuning.hpp"

namespace offload {

using compiler::Node;

std::pair<int, int> HeapWalk::reached_part(const Node& node, int length) const {
  const std::optional<Reach> reach = reach_of(accesses_of(node), image_, first_, count_);
  if (!reach) return {0, length};
  const auto within = [&](std::int64_t position) {
    return static_cast<int>(std::clamp<std::int64_t>(position, 0, length));
  };
  const std::int64_t last = first_ + static_cast<std::int64_t>(count_) - 1;
  return {within(reach->stride * first_ + reach->least),
          within(reach->stride * last + reach->most + 1)};
}

void HeapWalk::visit_references_soon(std::size_t index, const Node& node) {
  if (!node.elements.read && !node.elements.written) return;
  if (node.elements.read) note_read(node.elements);
  const auto visit_alone = [&](const Node* as) {
    (accesses_of(*as).empty() ? pending_ : pending_last_).emplace_back(index, as);
  };
  if (!may_survey_ || image_.objects[index].length < tuning::kLeastSurveyed ||
      found_[index].is_walked_alone)
    return visit_alone(&node);
  tables_[index].push_back(&node);
  const auto [verdict, is_new] = can_be_surveyed_.try_emplace(&node);
  if (is_new) verdict->second = Shapes::can_describe(graph_, node);
  if (verdict->second) return;
  found_[index].is_walked_alone = true;
  std::ranges::for_each(tables_[index], visit_alone);
  tables_.erase(index);
}

void HeapWalk::visit_references(Handle array, std::size_t index, const Node& node) {
  HeapImage::Object& object = image_.objects[index];
  object.written |= node.elements.written;
  if (!node.elements.read) return;
  // The others stay null in the image.
  const auto [first, end] = reached_part(node, object.length);
  spend(tuning::kTimePerReference * (end - first));
  if (std::exchange(object.read, true)) {
    note_shared_reference();
  } else {
    object.start = image_.records.size();
    image_.records.resize(object.start + object.bytes);
  }
  const std::size_t start = object.start;
  for (int position = first; position < end && !stopped(); ++position) {
    Handle target = heap_.element(array, position);
    if (node.elements.watched)
      watch_.add_element(array, position, target == nullptr ? nullptr : hold_.keep(target));
    if (const auto found = follow(target, *node.elements.place)) {
      image_.links_in_records.push_back(
          {start + static_cast<std::size_t>(position) * sizeof(java::Ref), *found});
    }
  }
}

void HeapWalk::check_stores_of_references() const {
  std::map<std::size_t, std::vector<const Node*>> names;
  for (const auto& [index, node] : later_meetings_) {
    if (node->is_array())
      names.try_emplace(index, 1, found_[index].node).first->second.push_back(node);
  }
  for (const auto& [index, nodes] : names) require_stores_are_seen(nodes);
}

}  // namespace offload
