#include "heap/shapes.hpp"

#include <algorithm>
#include <limits>

#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::Node;
using compiler::NodeSet;
using compiler::Place;
using compiler::Slot;
using compiler::Type;

constexpr std::size_t kBeingMeasured = std::numeric_limits<std::size_t>::max();

/// Beyond this, the references of one object are likely to lead to those of its neighbours.
constexpr std::size_t kMostGuessedShared = 4;

bool is_plain(const compiler::ObjectGraph& graph, const Node& node) {
  const auto is_special = [&](const Slot& slot) {
    return slot.update || slot.watched ||
           (slot.field != nullptr &&
            (graph.updated_fields.contains(slot.field) ||
             slot.field->source == compiler::Field::Source::kNativeMemory));
  };
  return !node.is_lock && !node.is_resident() && !is_special(node.elements) &&
         std::ranges::none_of(node.fields, is_special) &&
         (node.reach.empty() || node.element_type == Type::kReference);
}

void add_once(std::vector<Place*>& places, Place* place) {
  if (place != nullptr && std::ranges::find(places, place) == places.end()) places.push_back(place);
}

}  // namespace

void require_stores_are_seen(std::span<const Node* const> nodes) {
  for (const Node* writer : nodes) {
    if (writer->element_type != Type::kReference || !writer->elements.written) continue;
    for (const Node* reader : nodes) {
      if (!reader->elements.read || reader->elements.place == writer->elements.place) continue;
      throw compiler::Refusal(
          "the code stores objects into an array that it also reads under another name; use one "
          "variable for it");
    }
  }
}

std::size_t ObjectShape::width() const {
  if (!node().is_array()) return node().record_bytes;
  return read || written ? compiler::width(node().element_type) : 0;
}

bool ObjectShape::is_aliased() const {
  const auto takes_for_constant = [](const Node* one) {
    return one->elements.read && !one->elements.written;
  };
  return written && node().element_type != Type::kReference &&
         std::ranges::any_of(nodes, takes_for_constant);
}

bool Shapes::can_describe(const compiler::ObjectGraph& graph, const Node& array) {
  NodeSet seen{array.id};
  for (std::vector pending{&array}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!is_plain(graph, node)) return false;
    NodeSet next = contents_of(node);
    next.insert(node.twins);
    for (const compiler::NodeId id : next) {
      const Node& other = graph.nodes()[id];
      if (other.origin == Node::Origin::kHeap && seen.insert(id)) pending.push_back(&other);
    }
  }
  return true;
}

std::size_t Shapes::add(std::span<const Node* const> nodes) {
  NodeSet ids;
  for (const Node* node : nodes) {
    ids.insert(node->id);
    ids.insert(node->twins);
  }
  const auto [known, is_new] = by_nodes_.try_emplace(ids, shapes_.size());
  if (!is_new) return known->second;
  if (shapes_.size() == compiler::kMostNodes) {
    throw compiler::Refusal("the code reaches the same objects in too many different ways");
  }
  ObjectShape& shape = shapes_.emplace_back();
  for (const compiler::NodeId id : ids) shape.nodes.push_back(&graph_.nodes()[id]);
  require_stores_are_seen(shape.nodes);
  describe(shape);
  return known->second;
}

void Shapes::describe(ObjectShape& shape) {
  std::vector<Place*> of_elements;
  std::map<const compiler::Field*, std::vector<Place*>> of_fields;
  for (const Node* node : shape.nodes) {
    shape.read |= !node->is_array() || (node->elements.read && !node->overwritten);
    shape.written |= node->is_written();
    if (node->elements.read) add_once(of_elements, node->elements.place);
    for (const Slot& slot : node->fields) {
      auto member = std::ranges::find(shape.members, slot.field, &ObjectShape::Member::field);
      if (member == shape.members.end()) member = shape.members.insert(member, {slot.field});
      if (slot.offset) member->offset = slot.offset;
      member->read |= slot.read && (slot.offset || slot.place != nullptr);
      member->written |= slot.written && slot.offset;
      if (slot.read) add_once(of_fields[slot.field], slot.place);
    }
  }
  if (!of_elements.empty()) shape.elements = target_of(of_elements);
  for (ObjectShape::Member& member : shape.members) {
    if (!of_fields[member.field].empty()) member.target = target_of(of_fields[member.field]);
  }
}

std::size_t Shapes::target_of(std::vector<Place*> places) {
  const auto [known, is_new] = by_places_.try_emplace(places, targets_.size());
  if (!is_new) return known->second;
  Target& target = targets_.emplace_back(Target{.places = std::move(places)});
  target.allows_null = std::ranges::all_of(
      target.places, [](const Place* place) { return place->contents.contains(compiler::kNull); });
  for (const Node* first : target.places.front()->found) {
    std::vector<const Node*> alike;
    for (const Place* place : target.places) {
      const auto same = std::ranges::find(place->found, first->type, &Node::type);
      if (same != place->found.end()) alike.push_back(*same);
    }
    if (alike.size() == target.places.size()) target.shapes.push_back(add(alike));
  }
  return known->second;
}

/// Any object of a class may be the one that is written. But the arrays that the walk has found by
/// itself are few, and `choose_copies` tells them by their lengths.
bool Shapes::has_identity(const ObjectShape& shape) const {
  const compiler::Class* type = shape.node().type;
  if (std::ranges::any_of(shape.nodes, &Node::compared)) return true;
  if (shape.node().is_array()) {
    return std::ranges::any_of(shapes_, [&](const ObjectShape& other) {
      return other.node().type == type && other.written;
    });
  }
  return std::ranges::any_of(
      graph_.nodes(), [&](const Node& other) { return other.type == type && other.is_written(); });
}

void Shapes::choose_copies(const std::map<const compiler::Class*, int>& shortest_written) {
  for (ObjectShape& shape : shapes_) {
    shape.has_identity = has_identity(shape);
    shape.needs_room = shape.has_identity || std::ranges::any_of(shape.nodes, &Node::escapes);
    if (shape.has_identity || shape.node().element_type == Type::kReference) continue;
    shape.longest_copied = std::numeric_limits<int>::max();
    if (!shape.node().is_array() || shape.width() == 0) continue;
    shape.longest_copyable = static_cast<int>(tuning::kMostUnsharedRowBytes / shape.width());
    if (const auto written = shortest_written.find(shape.node().type);
        written != shortest_written.end())
      shape.longest_copyable = std::min(shape.longest_copyable, written->second - 1);
    shape.longest_copied = std::min(
        shape.longest_copyable, static_cast<int>(tuning::kMostCopiedArrayBytes / shape.width()));
  }
  std::vector<std::optional<std::size_t>> known(shapes_.size());
  for (std::size_t index = 0; index < shapes_.size(); ++index) copied_bytes(index, known);
}

void Shapes::swap_longest_copied(std::map<std::size_t, int>& lengths) {
  for (auto& [shape, length] : lengths) std::swap(shapes_[shape].longest_copied, length);
}

std::size_t Shapes::copied_bytes(std::size_t index,
                                 std::vector<std::optional<std::size_t>>& known) {
  ObjectShape& shape = shapes_[index];
  // Its objects may form a cycle.
  if (known[index] == kBeingMeasured) shape.longest_copied = -1;
  if (shape.longest_copied < 0) return 0;
  if (shape.node().is_array()) return tuning::kMostCopiedArrayBytes;
  if (const std::optional<std::size_t> bytes = known[index]) return *bytes;
  known[index] = kBeingMeasured;
  std::size_t bytes = shape.width() + compiler::width(Type::kReference);
  for (const ObjectShape::Member& member : shape.members) {
    if (!member.target) continue;
    std::size_t most = 0;
    for (const std::size_t next : targets_[*member.target].shapes)
      most = std::max(most, copied_bytes(next, known));
    bytes += most;
  }
  known[index] = bytes;
  if (bytes > tuning::kMostCopiedTreeBytes) shape.longest_copied = -1;
  return shape.longest_copied < 0 ? 0 : bytes;
}

Shapes::Fanout Shapes::fanout_of(std::size_t target, int depth) const {
  if (targets_[target].shapes.empty()) return {};
  const ObjectShape& shape = shapes_[targets_[target].shapes.front()];
  const bool is_shared = shape.longest_copied < 0;
  if (is_shared && !shape.written) return {1, 0};
  Fanout all{1, is_shared ? 1U : 0U};
  for (const ObjectShape::Member& member : shape.members) {
    if (depth == 0 || !member.target) continue;
    const Fanout more = fanout_of(*member.target, depth - 1);
    all = {all.objects + more.objects, std::min(all.shared + more.shared, kMostGuessedShared)};
  }
  return all;
}

std::size_t Shapes::narrowest_element() const {
  std::size_t narrowest = compiler::width(Type::kReference);
  for (const ObjectShape& shape : shapes_) {
    if (shape.node().is_array() && shape.width() > 0)
      narrowest = std::min(narrowest, shape.width());
  }
  return narrowest;
}

bool Shapes::may_share(const compiler::Class& type) const {
  return std::ranges::any_of(shapes_, [&](const ObjectShape& shape) {
    return shape.node().type == &type && shape.longest_copied < std::numeric_limits<int>::max();
  });
}

}  // namespace offload
