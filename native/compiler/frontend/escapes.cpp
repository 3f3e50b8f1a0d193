#include "compiler/frontend/escapes.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "compiler/classfile/synthetic_class.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

/// A kernel's objects of these classes have only the fields that its substitutes need.
constexpr auto kSimulated = std::to_array<std::string_view>(
    {"java/nio/", "java/util/concurrent/ThreadLocalRandom", "jdk/internal/foreign/"});

/// The JVM would not call it, for an object that no constructor of its own has made.
bool has_finaliser(Class& type) {
  for (Class* step = &type; step->superclass() != nullptr; step = step->superclass()) {
    if (std::ranges::any_of(step->methods(), [](const Method& method) {
          return method.name == "finalize" && method.descriptor == "()V";
        }))
      return true;
  }
  return false;
}

[[noreturn]] void refuse(const std::string& what) {
  throw Refusal("the code returns or stores " + what +
                ", which a kernel cannot give to the JVM; give its data, and make it afterwards");
}

void require_can_be_made(Class& type) {
  if (is_synthetic(type)) refuse("a new lambda");
  const auto simulates = [&](std::string_view start) { return type.name().starts_with(start); };
  if (is_substitute(type) || std::ranges::any_of(kSimulated, simulates) || has_finaliser(type))
    refuse("a new " + dotted(apparent_class(type).name()));
}

}  // namespace

bool let_escape(ObjectGraph& graph, const NodeSet& nodes) {
  graph.has_results = true;
  if (nodes.contains(kOpaque)) refuse("a method handle or a dynamic constant");
  bool is_news = false;
  for (Node* node : graph.nodes_in(nodes)) {
    if (std::exchange(node->escapes, true)) continue;
    is_news = true;
    if (node->is_resident()) refuse("a DeviceArray");
    if (!node->is_new()) continue;
    require_can_be_made(*node->type);
    node->needs_address = true;
  }
  return is_news;
}

bool spread_escapes(ObjectGraph& graph) {
  NodeSet escaping;
  for (const Node& node : graph.nodes()) {
    if (node.escapes) escaping.insert(node.id);
  }
  return !escaping.empty() && let_escape(graph, graph.reachable_from(escaping));
}

}  // namespace offload::compiler
