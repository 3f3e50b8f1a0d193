#include "compiler/frontend/unchanging.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace offload::compiler {
namespace {

/// These may fill arrays and cache hash codes, but never change their value.
constexpr auto kValues = std::to_array<std::string_view>(
    {"java/lang/Boolean", "java/lang/Byte", "java/lang/Character", "java/lang/Double",
     "java/lang/Float", "java/lang/Integer", "java/lang/Long", "java/lang/Short",
     "java/lang/String", "java/math/BigDecimal", "java/math/BigInteger"});

class ChangeFinder {
 public:
  explicit ChangeFinder(ObjectGraph& graph)
      : graph_(graph), writes_heap_(std::ranges::any_of(graph.nodes(), &Node::is_written)) {}

  void visit(const Node& node) {
    if (!seen_.insert(node.id) || std::ranges::find(kValues, node.type->name()) != kValues.end())
      return;
    // The graph lacks whatever the kernel does not read of an object on the heap.
    if (node.is_new() ? node.changes_later || node.elements.written : writes_heap_) {
      throw Refusal("a flatMap may change a " + dotted(node.type->name()) +
                    " before the JDK compares it; give objects that their constructors complete, "
                    "or gather them with toList first");
    }
    if (node.is_new()) node.is_array() ? visit_all(contents_of(node)) : visit_fields(node);
  }

 private:
  void visit_all(const NodeSet& nodes) {
    for (const Node* node : graph_.nodes_in(nodes)) visit(*node);
  }

  /// One of the JDK's immutable collections fills its table before anything else can see it.
  void visit_fields(const Node& node) {
    const bool is_immutable = node.type->name().starts_with("java/util/ImmutableCollections$");
    for (const Slot& slot : node.fields) {
      if (slot.place == nullptr) continue;
      if (is_immutable && slot.field->descriptor.starts_with('[')) {
        for (const Node* table : graph_.nodes_in(slot.place->contents))
          table->is_new() ? visit_all(contents_of(*table)) : visit(*table);
      } else {
        visit_all(slot.place->contents);
      }
    }
  }

  ObjectGraph& graph_;
  const bool writes_heap_;
  NodeSet seen_;
};

}  // namespace

void require_unchanging(ObjectGraph& graph) {
  ChangeFinder finder(graph);
  for (const Node* node : graph.nodes_in(graph.unchanging)) {
    // The JDK's collections know an array by its identity alone.
    if (!node->is_array()) finder.visit(*node);
  }
}

}  // namespace offload::compiler
