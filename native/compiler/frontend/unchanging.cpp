#include "compiler/frontend/unchanging.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

/// These may fill arrays and cache hash codes, but what they equal never changes.
constexpr auto kValues = std::to_array<std::string_view>(
    {"java/lang/Boolean", "java/lang/Byte", "java/lang/Character", "java/lang/Double",
     "java/lang/Float", "java/lang/Integer", "java/lang/Long", "java/lang/Short",
     "java/lang/String", "java/math/BigDecimal", "java/math/BigInteger"});

bool is_value(Class& type) {
  return std::ranges::find(kValues, type.name()) != kValues.end() ||
         type.is_subtype_of(type.resolve("java/lang/Enum"));
}

/// Such a collection is filled before anything else can see it.
bool is_immutable_collection(const Class& type) {
  return type.name().starts_with("java/util/ImmutableCollections$");
}

class ChangeFinder {
 public:
  explicit ChangeFinder(ObjectGraph& graph)
      : graph_(graph), writes_heap_(std::ranges::any_of(graph.nodes(), &Node::is_written)) {}

  [[nodiscard]] bool may_change(const Node& node) {
    if (!seen_.insert(node.id) || is_value(*node.type)) return false;
    // The graph lacks what the kernel does not read, and the program's hashCode may read anything.
    if (writes_heap_ && (node.is_shared() || !(node.is_array() || is_in_jdk(*node.type))))
      return true;
    if (node.is_shared()) return false;
    if (is_immutable_collection(*node.type))
      return std::ranges::any_of(node.fields, [&](const Slot& slot) { return in_members(slot); });
    return node.changes_later || node.elements.written || in_any(contents_of(node));
  }

 private:
  bool in_any(const NodeSet& nodes) {
    return std::ranges::any_of(graph_.nodes_in(nodes),
                               [&](const Node* node) { return may_change(*node); });
  }

  /// For a field of an immutable collection, which has one member or a table of them.
  bool in_members(const Slot& slot) {
    if (slot.place == nullptr) return false;
    if (!slot.field->descriptor.starts_with('[')) return in_any(slot.place->contents);
    return std::ranges::any_of(graph_.nodes_in(slot.place->contents), [&](const Node* table) {
      return table->is_new() ? in_any(contents_of(*table)) : may_change(*table);
    });
  }

  ObjectGraph& graph_;
  const bool writes_heap_;
  NodeSet seen_;
};

}  // namespace

void require_unchanging(ObjectGraph& graph) {
  ChangeFinder finder(graph);
  for (const Node* node : graph.nodes_in(graph.unchanging)) {
    // The containers that the JDK makes know an array by its identity alone.
    if (node->is_array() || !finder.may_change(*node)) continue;
    throw Refusal("the JDK would compare a " + dotted(node->type->name()) +
                  " only after the whole flatMap, which writes to older objects, or to that one "
                  "outside its constructor; gather the elements with toList first");
  }
}

}  // namespace offload::compiler
