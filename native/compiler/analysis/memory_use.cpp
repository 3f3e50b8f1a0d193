#include "compiler/analysis/memory_use.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>

namespace offload::compiler {
namespace {

bool is_in_memory(const Slot& slot) { return slot.written || (slot.read && !slot.input); }

}  // namespace

void note_memory_use(const ObjectGraph& graph, Program& program) {
  NodeSet of_strings;
  for (const Node& node : graph.nodes()) {
    if (node.type != nullptr && node.type->name() == "java/lang/String")
      of_strings.insert(contents_of(node));
  }
  std::set<std::string> laid_out;
  for (const Node& node : graph.nodes()) {
    if (node.is_new()) {
      if (node.is_in_arena()) laid_out.emplace("temporary objects");
      if (node.is_result()) laid_out.emplace("new objects");
    } else if (node.element_type == Type::kReference) {
      if (is_in_memory(node.elements)) laid_out.emplace("references");
    } else if (is_in_memory(node.elements)) {
      if (of_strings.contains(node.id)) {
        laid_out.emplace("strings");
        continue;
      }
      program.reads_arrays |= node.elements.read;
      program.writes_arrays |= node.elements.written;
    } else if (!node.is_single() && std::ranges::any_of(node.fields, is_in_memory)) {
      laid_out.emplace("the fields of objects");
    }
  }
  program.laid_out = fmt::format("{}", fmt::join(laid_out, ", "));
}

}  // namespace offload::compiler
