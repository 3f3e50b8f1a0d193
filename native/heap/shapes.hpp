// What a HeapSurvey must know of a kernel's graph.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "compiler/object_graph.hpp"

namespace offload {

/// How the objects of one class lie on the card, for all the nodes that they stand for.
struct ObjectShape {
  struct Member {
    const compiler::Field* field;
    /// In the record. Absent if the kernel relies only on the class of what a reference leads to.
    std::optional<std::size_t> offset{};
    std::optional<std::size_t> target{};
    bool read = false;
    bool written = false;
  };

  std::vector<const compiler::Node*> nodes{};
  std::vector<Member> members{};
  /// The target of an array's references, if they are read.
  std::optional<std::size_t> elements{};
  bool read = false;
  bool written = false;
  /// The kernel could tell if one object lay in two places.
  bool has_identity = false;
  /// It needs an address that no other object has.
  bool needs_room = false;
  /// An object of up to this length, which for all but an array is 0, is copied behind each
  /// reference to it. That spares finding out whether it has been met before.
  int longest_copied = -1;
  /// Up to this length, the kernel could not tell if an array were copied.
  int longest_copyable = -1;

  [[nodiscard]] const compiler::Node& node() const { return *nodes.front(); }
  [[nodiscard]] bool has_primitives() const {
    return node().is_array() && node().element_type != compiler::Type::kReference;
  }
  /// Of the record, or of each element that is used.
  [[nodiscard]] std::size_t width() const;
  /// One node takes an array for constant, and another writes it.
  [[nodiscard]] bool is_aliased() const;
};

/// What the references of some places may lead to: the classes that all of those have.
struct Target {
  std::vector<compiler::Place*> places{};
  std::vector<std::size_t> shapes{};
  bool allows_null = false;
};

/// Shapes and targets refer to each other by their positions here.
class Shapes : Immovable {
 public:
  explicit Shapes(const compiler::ObjectGraph& graph) : graph_(graph) {}

  /// False if the array leads to anything that is locked, updated, watched, cut to its reach, or
  /// outside the heap.
  static bool can_describe(const compiler::ObjectGraph& graph, const compiler::Node& array);

  /// Adds all that the nodes lead to. Throws compiler::Refusal.
  std::size_t add(std::span<const compiler::Node* const> nodes);
  /// Follows the last `add`. A short array is not copied if it might be one of those that are
  /// written, whose least lengths are given.
  void choose_copies(const std::map<const compiler::Class*, int>& shortest_written);

  /// Exchanges these shapes' `longest_copied` with the lengths.
  void swap_longest_copied(std::map<std::size_t, int>& lengths);

  [[nodiscard]] const std::deque<ObjectShape>& shapes() const { return shapes_; }
  [[nodiscard]] const std::deque<Target>& targets() const { return targets_; }
  struct Fanout {
    std::size_t objects = 0;
    std::size_t shared = 0;
  };
  /// A guess at what one reference leads to, and no other. An object that is only compared is
  /// mostly one of a few.
  [[nodiscard]] Fanout fanout_of(std::size_t target, int depth = 3) const;
  /// Its width, where the bytes of rows stand for their elements.
  [[nodiscard]] std::size_t narrowest_element() const;
  /// Whether an object of the class may be looked up by its identity.
  [[nodiscard]] bool may_share(const compiler::Class& type) const;

 private:
  void describe(ObjectShape& shape);
  std::size_t target_of(std::vector<compiler::Place*> places);
  [[nodiscard]] bool has_identity(const ObjectShape& shape) const;
  /// What a reference to the shape adds to a tree, at most.
  std::size_t copied_bytes(std::size_t index, std::vector<std::optional<std::size_t>>& known);

  const compiler::ObjectGraph& graph_;
  std::deque<ObjectShape> shapes_;
  std::deque<Target> targets_;
  std::map<compiler::NodeSet, std::size_t> by_nodes_;
  std::map<std::vector<compiler::Place*>, std::size_t> by_places_;
};

/// A kernel knows what it stores into an array of references only at the node where it does so.
/// Throws compiler::Refusal if another of the array's nodes reads it.
void require_stores_are_seen(std::span<const compiler::Node* const> nodes);

}  // namespace offload
