#include "compiler/object_graph.hpp"

#include <algorithm>
#include <ranges>
#include <string>

#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

// Composed functions and small expression trees are told apart down to this depth. Below it, as in
// a long list, all objects that one field leads to share a place.
constexpr int kMostNestingsOfAClass = 4;

const Node* parent(const Node& node) { return node.place == nullptr ? nullptr : node.place->owner; }

int nestings(const Node& node) {
  int count = 0;
  for (const Node* above = &node; above != nullptr; above = parent(*above)) {
    count += above->type == node.type ? 1 : 0;
  }
  return count;
}

}  // namespace

NodeSet contents_of(const Node& node) {
  NodeSet all = node.elements.place == nullptr ? NodeSet() : node.elements.place->contents;
  for (const Slot& field : node.fields) {
    if (field.place != nullptr) all.insert(field.place->contents);
  }
  return all;
}

ObjectGraph::ObjectGraph() : nodes_(kOpaque + 1) {}

Place& ObjectGraph::add_root() {
  return *roots_.emplace_back(&places_.emplace_back(Place{.single = true}));
}

std::size_t ObjectGraph::number_of_root(const Place& root) const {
  return static_cast<std::size_t>(std::ranges::find(roots_, &root) - roots_.begin());
}

/// Kernels can share objects that stay on the card only if they agree on it.
int ObjectGraph::class_id_of(Class& type) {
  constexpr int kIds = (1 << java::kClassBits) - 1;
  if (const auto known = class_ids_.find(&type); known != class_ids_.end()) return known->second;
  int id = type.usual_id() % kIds;
  while (std::ranges::count(std::views::values(class_ids_), id + 1) > 0) id = (id + 1) % kIds;
  return class_ids_[&type] = id + 1;
}

Node& ObjectGraph::add_node(Node::Origin origin, Class& type, Place* place) {
  if (nodes_.size() == kMostNodes) {
    throw TooMuchCode("the code uses over " + std::to_string(kMostNodes) +
                      " kinds of object, counting each place in the heap and each allocation");
  }
  Node& node = nodes_.emplace_back(Node{.id = nodes_.size(),
                                        .origin = origin,
                                        .type = &type,
                                        .class_id = class_id_of(type),
                                        .place = place});
  if (origin != Node::Origin::kStatics) node.element_type = type.elements();
  if (place != nullptr) {
    place->contents.insert(node.id);
    place->found.push_back(&node);
  }
  return node;
}

Node& ObjectGraph::statics_of(Class& type) {
  const auto known = std::ranges::find(statics_, &type, &Node::type);
  if (known != statics_.end()) return **known;
  return *statics_.emplace_back(&add_node(Node::Origin::kStatics, type, &add_root()));
}

Node& ObjectGraph::add_found(Place& place, Class& type) {
  return add_node(Node::Origin::kHeap, type, &place);
}

Node& ObjectGraph::add_allocation(Class& type) {
  return add_node(Node::Origin::kNew, type, nullptr);
}

const Field& ObjectGraph::made_up_field(Field like) {
  const auto known = std::ranges::find_if(made_up_fields_, [&](const Field& other) {
    return other.owner == like.owner && other.source == like.source && other.text == like.text &&
           other.literal == like.literal;
  });
  if (known != made_up_fields_.end()) return *known;
  like.name = "constant" + std::to_string(made_up_fields_.size());
  return made_up_fields_.emplace_back(std::move(like));
}

Slot& ObjectGraph::slot(Node& node, const Field& field) {
  const auto known = std::ranges::find(node.fields, &field, &Slot::field);
  if (known != node.fields.end()) return *known;
  return node.fields.emplace_back(
      Slot{.field = &field,
           .place = field.type() == Type::kReference ? &place_in(node, &field) : nullptr});
}

Slot& ObjectGraph::elements(Node& array) {
  if (array.element_type == Type::kReference && array.elements.place == nullptr) {
    array.elements.place = &place_in(array, nullptr);
  }
  return array.elements;
}

void ObjectGraph::make_twins(std::span<const Node* const> nodes) {
  NodeSet all;
  for (const Node* node : nodes) {
    all.insert(node->id);
    all.insert(node->twins);
  }
  for (Node* node : nodes_in(all)) node->twins = all;
}

Place& ObjectGraph::place_in(const Node& owner, const Field* field) {
  if (owner.is_new()) return places_.emplace_back(Place{.contents = {kNull}});
  if (field == nullptr) {
    // An Object[] may hold itself.
    for (const Node* above = parent(owner); above != nullptr; above = parent(*above)) {
      if (above->type == owner.type) return *above->elements.place;
    }
    return places_.emplace_back(Place{.owner = &owner});
  }
  if (owner.is_single() && nestings(owner) <= kMostNestingsOfAClass) {
    return places_.emplace_back(Place{.single = true, .owner = &owner});
  }
  Place*& shared = shared_places_[field];
  if (shared == nullptr) shared = &places_.emplace_back();
  return *shared;
}

std::vector<Node*> ObjectGraph::nodes_in(const NodeSet& set) {
  std::vector<Node*> found;
  for (const NodeId id : set) {
    if (id > kOpaque) found.push_back(&nodes_[id]);
  }
  return found;
}

NodeSet ObjectGraph::reachable_from(NodeSet set) {
  for (std::vector<Node*> pending = nodes_in(set); !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!node.is_new()) continue;
    for (Node* next : nodes_in(contents_of(node))) {
      if (set.insert(next->id)) pending.push_back(next);
    }
  }
  return set;
}

}  // namespace offload::compiler
