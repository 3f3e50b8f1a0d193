#include "kernel_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "compiler/ir/text.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler::test {
namespace {

std::string loop_text(const InnerLoop& loop) {
  if (!loop.obstacle.empty()) return loop.obstacle;
  std::string text = fmt::format("step {}, stride {}", loop.step, loop.stride);
  if (loop.distance) text += ", distance " + print(*loop.distance);
  return loop.repeats_loops ? text + ", repeats other loops" : text;
}

std::vector<std::string> facts_of(const Kernel& kernel) {
  const Program& program = kernel.program;
  std::vector<std::string> facts{
      fmt::format("granule: {}", program.granule),
      fmt::format("widest element: {}", program.widest_element),
      fmt::format("uses arena: {}", program.uses_arena),
      fmt::format("interleaves: {}", kernel.interleaves),
      fmt::format("traps in place: {}", program.traps_where_java_throws)};
  for (const Node& node : kernel.graph.nodes()) {
    if (node.record_bytes == 0) continue;
    facts.push_back(fmt::format("bytes of node {}: {}", node.id, node.record_bytes));
  }
  for (std::size_t number = 0; number < kernel.inputs.size(); ++number) {
    const auto& [type, offset, field] = kernel.inputs[number];
    facts.push_back(fmt::format("input #{}: {} at {}, {}", number, static_cast<char>(type),
                                offset - sizeof(java::Launch),
                                field == nullptr ? "a root" : field->name));
  }
  if (program.inner_loop) facts.push_back("inner loop: " + loop_text(*program.inner_loop));
  if (program.reduction) facts.push_back("reduction: " + loop_text(*program.reduction));
  if (kernel.kept) facts.push_back(fmt::format("kept: {} at once", kernel.kept->at_once));
  facts.push_back(fmt::format("uncounted statements: {}", kernel.uncounted_statements));
  facts.push_back(fmt::format("compiles in {:.0f} ms", program.compile_seconds * 1000));
  return facts;
}

}  // namespace

std::vector<std::string> parts_of(const Kernel& kernel) {
  std::vector<std::string> parts;
  std::istringstream lines(print(kernel));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("node ") || line.starts_with("function ")) parts.emplace_back();
    parts.back() += line + "\n";
  }
  for (const std::string& fact : facts_of(kernel)) parts.push_back(fact + "\n");
  return parts;
}

std::string changes(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  std::string text;
  for (const std::string& part : after) {
    if (std::ranges::find(before, part) == before.end()) text += part;
  }
  return text.empty() ? "unchanged\n" : text;
}

}  // namespace offload::compiler::test
