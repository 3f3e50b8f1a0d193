#include "compiler/layout.hpp"

#include <algorithm>

#include "device/units.hpp"

namespace offload::compiler {
namespace {

using Storage = Node::Storage;

// Each level multiplies the size of the struct, and a list has no last level.
constexpr int kHighestLevel = 3;
// Beyond this the driver sets more memory aside for every thread that the card can run.
constexpr std::size_t kMostLocalBytes = 768;

}  // namespace

std::size_t fixed_bytes(const Node& node) {
  return node.is_array()
             ? static_cast<std::size_t>(node.constant_length.value_or(0)) * width(node.element_type)
             : node.record_bytes;
}

Layout::Layout(ObjectGraph& graph) : graph_(graph) {
  lay_out_records();
  choose_values();
  choose_storage();
  keep_locals_apart();
}

void Layout::lay_out_records() {
  const std::vector<Node*> nodes = graph_.nodes_in(~NodeSet());
  const auto note_write = [&](Type type) {
    granule_ = granule_ == 0 ? width(type) : std::min(granule_, width(type));
  };
  for (const Node* node : nodes) {
    if (node->elements.written && node->is_tracked()) note_write(node->element_type);
    for (const Slot& slot : node->fields) {
      offsets_[slot.field] = 0;
      if (!slot.written || node->is_new()) continue;
      written_.insert(slot.field);
      note_write(slot.field->type());
    }
  }
  for (Node* node : nodes) {
    if (node->is_array()) continue;
    const bool statics = node->origin == Node::Origin::kStatics;
    node->record_bytes = record_bytes(*node->type, statics);
    for (const Field* field : written_) {
      const bool has_it =
          statics ? field->owner == node->type : node->type->is_subtype_of(*field->owner);
      if (field->is(kStatic) == statics && has_it)
        node->written_fields.emplace_back(field, offset(*field));
    }
  }
}

bool Layout::may_change(const std::vector<Node*>& nodes, const Field* field) const {
  return std::ranges::any_of(nodes, [&](const Node* node) {
    if (node->is_new()) return true;
    if (field != nullptr) return is_written_on_heap(*field);
    return node->elements.written || (graph_.aliased && node->element_type != Type::kReference);
  });
}

/// Only the fields that the code uses take room. Those of a superclass come first.
std::size_t Layout::record_bytes(Class& type, bool statics) {
  std::size_t end =
      statics || type.superclass() == nullptr ? 0 : record_bytes(*type.superclass(), false);
  std::vector<const Field*> own;
  for (const auto& [field, offset] : offsets_) {
    if (field->owner == &type && field->is(kStatic) == statics) own.push_back(field);
  }
  // They lie in one vector, so the map has them in the order of their declaration.
  for (const Field* field : own) {
    offsets_[field] = round_up(end, width(field->type()));
    end = offsets_[field] + width(field->type());
  }
  return end;
}

void Layout::choose_values() {
  do {
    NodeSet in_memory;
    for (const Node& node : graph_.nodes()) {
      in_memory[node.id] = node.is_new() && (node.needs_address || node.is_array());
    }
    for (Node* node : graph_.nodes_in(graph_.reachable_from(in_memory)))
      node->storage = Storage::kArena;
  } while (!find_levels());
}

/// Returns false if it had to give some node an address.
bool Layout::find_levels() {
  levels_.clear();
  value_fields_.clear();
  for (bool changed = true; std::exchange(changed, false);) {
    for (Node& node : graph_.nodes()) {
      if (!node.is_value()) continue;
      for (const Slot& slot : node.fields) {
        const int needed = 1 + (slot.place == nullptr ? 0 : level(slot.place->contents));
        if (needed > kHighestLevel) {
          node.needs_address = true;
          return false;
        }
        int& known = levels_[slot.field];
        if (known == 0) value_fields_.push_back(slot.field);
        changed |= needed > known;
        known = std::max(known, needed);
      }
    }
  }
  return true;
}

int Layout::level(const NodeSet& nodes) const {
  int highest = 0;
  for (const Node* node : graph_.nodes_in(nodes)) {
    if (!node->is_value()) continue;
    for (const Slot& slot : node->fields) {
      const auto known = levels_.find(slot.field);
      if (known != levels_.end()) highest = std::max(highest, known->second);
    }
  }
  return highest;
}

void Layout::choose_storage() {
  std::size_t local_bytes = 0;
  for (Node& node : graph_.nodes()) {
    if (!node.is_new() || node.is_value() || graph_.reachable_from(node.held)[node.id]) continue;
    const bool fixed = !node.is_array() || (node.constant_length && !node.rows);
    const bool local = fixed && local_bytes + fixed_bytes(node) <= kMostLocalBytes;
    node.storage = local ? Storage::kLocal : Storage::kReused;
    if (local) local_bytes += fixed_bytes(node);
  }
}

/// NVRTC 13.0 can take a pointer that is either local or global for a global one, and the kernel
/// then faults. So no local address may meet one of another kind, or pass through memory.
void Layout::keep_locals_apart() {
  const auto is_local = [](const Node* node) { return node->storage == Storage::kLocal; };
  NodeSet stored;
  for (const Node& node : graph_.nodes()) {
    if (node.is_new() && !node.is_value()) stored |= contents_of(node);
  }
  stored = graph_.reachable_from(stored);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Node& node : graph_.nodes()) {
      if (!is_local(&node)) continue;
      if (!stored[node.id] && std::ranges::all_of(graph_.nodes_in(node.company), is_local))
        continue;
      node.storage = Storage::kReused;
      changed = true;
    }
  }
}

}  // namespace offload::compiler
