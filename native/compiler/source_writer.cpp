#include "compiler/source_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/function_writer.hpp"
#include "compiler/linker.hpp"
#include "compiler/source_text.hpp"
#include "device/units.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

using Storage = Node::Storage;

// A kernel's arguments may take 4 KiB. Fields beyond this are fetched from memory.
constexpr std::size_t kInputBytesForFields = 3 * kKiB;
constexpr std::size_t kMostInputBytes = 4 * kKiB;

}  // namespace

SourceWriter::SourceWriter(ObjectGraph& graph, std::string machine_source)
    : graph_(graph),
      layout_(graph),
      input_bytes_(sizeof(java::Launch)),
      machine_source_(std::move(machine_source)) {}

const Written& SourceWriter::write(const Function& function) {
  if (const auto known = written_.find(&function); known != written_.end()) return known->second;
  FunctionWriter::Text text = FunctionWriter(*this, function).write();
  const Method& method = *function.method;
  const std::string heading = comment(full_name(method) + method.descriptor);
  const auto [entry, added] = function_names_.try_emplace(heading + text.result_type + text.rest);
  if (added) {
    entry->second = identifier(method, function_names_.size());
    functions_ += fmt::format("{}\nJAVA_FUNCTION {} {}{}\n", heading, text.result_type,
                              entry->second, text.rest);
  }
  text.written.name = entry->second;
  return written_[&function] = std::move(text.written);
}

void SourceWriter::switch_to(Lanes lanes) {
  lanes_ = std::move(lanes);
  written_.clear();
}

std::size_t SourceWriter::add_input(Type type, const std::string& name) {
  const std::size_t bytes = width(type);
  if (bytes == 0) throw Refusal("a field has no type");
  const std::size_t offset = round_up(input_bytes_, bytes);
  input_bytes_ = offset + bytes;
  if (input_bytes_ > kMostInputBytes)
    throw Refusal("the call has too many steps and static fields");
  inputs_ += fmt::format("  {} {};\n", type_name(type), name);
  input_names_[offset] = "t.in." + name;
  return offset;
}

std::string SourceWriter::root(Place& place) {
  if (!place.input)
    place.input = add_input(Type::kReference, fmt::format("root{}", input_names_.size()));
  return input_names_[*place.input];
}

std::string SourceWriter::input(const std::vector<Node*>& nodes, const Field& field) {
  if (nodes.size() != 1 || !nodes[0]->is_single() || layout_.is_written_on_heap(field)) return {};
  Slot& slot = graph_.slot(*nodes[0], field);
  if (!slot.input) {
    if (input_bytes_ >= kInputBytesForFields) return {};
    slot.input = add_input(field.type(), identifier(field, input_names_.size()));
  }
  return input_names_[*slot.input];
}

std::string SourceWriter::member(const Field& field) const {
  const std::vector<const Field*>& all = layout_.value_fields();
  return identifier(field, static_cast<std::size_t>(std::ranges::find(all, &field) - all.begin()));
}

std::string_view SourceWriter::memory_to_read(const std::vector<Node*>& nodes,
                                              const Field* field) const {
  if (!layout_.may_change(nodes, field)) return "kConstant";
  return std::ranges::any_of(nodes, &Node::is_new) ? "kPlain" : "kTracked";
}

std::string_view SourceWriter::memory_to_write(const std::vector<Node*>& nodes) {
  if (std::ranges::none_of(nodes, &Node::is_tracked)) return "kPlain";
  return std::ranges::all_of(nodes, &Node::is_tracked) ? "kTracked" : "kEither";
}

std::string SourceWriter::value_structs() const {
  std::map<int, std::string> members;
  for (const Field* field : layout_.value_fields()) {
    const int level = layout_.level(*field);
    members[level] +=
        fmt::format("  {} {};\n", type_name(field->type(), level - 1), member(*field));
  }
  std::string text;
  for (const auto& [level, list] : members) {
    text += fmt::format("struct {} : {} {{\n{}}};\n\n", type_name(Type::kReference, level),
                        type_name(Type::kReference, level - 1), list);
  }
  return text;
}

std::string SourceWriter::declarations() const {
  std::string rooms;
  std::string reused;
  for (const Node& node : graph_.nodes()) {
    if (!node.is_new()) continue;
    if (node.storage == Storage::kLocal) rooms += fmt::format("  char* room{};\n", node.id);
    if (node.storage == Storage::kReused) reused += fmt::format("  Reused room{}{{}};\n", node.id);
  }
  if (!lanes_.kept.empty()) {
    reused +=
        fmt::format("  Kept<{}, {}> kept{{}};\n", type_name(lanes_.kept_type), lanes_.kept_at_once);
  }
  return fmt::format(
      R"(#include "{}"
{}
namespace java {{

struct Inputs : Launch {{
{}}};
static_assert(sizeof(Inputs) == {});

struct Thread : Work {{
  static constexpr int kGranule = {};
  const Inputs& in;
{}{}}};

{}{})",
      lanes_.loops.empty() ? "java_kernel.hpp" : "java_lanes.hpp",
      machine_source_.empty() ? "" : "#include \"java_math.hpp\"\n\n" + machine_source_, inputs_,
      round_up(input_bytes_, alignof(java::Launch)), std::max<std::size_t>(layout_.granule(), 1),
      rooms, reused, value_structs(), functions_);
}

std::string SourceWriter::thread_setup() const {
  // Apart from each other, so that one array with a variable index keeps no other out of registers.
  std::string rooms;
  std::string names;
  for (const Node& node : graph_.nodes()) {
    if (!node.is_new() || node.storage != Storage::kLocal) continue;
    rooms += fmt::format("    alignas(Ref) char room{}[{}];\n", node.id,
                         std::max<std::size_t>(fixed_bytes(node), 1));
    names += fmt::format(", room{}", node.id);
  }
  return fmt::format("{}    Thread t{{{{in}}, in{}}};\n", rooms, names);
}

}  // namespace offload::compiler
