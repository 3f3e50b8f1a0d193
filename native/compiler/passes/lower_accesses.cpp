#include <algorithm>
#include <map>
#include <set>

#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"
#include "device/units.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

// A kernel's arguments may take 4 KiB. Fields beyond the first bound are fetched from memory.
constexpr std::size_t kInputBytesForFields = 3 * kKiB;
constexpr std::size_t kMostInputBytes = 4 * kKiB;

class Lowering : Immovable {
 public:
  explicit Lowering(Kernel& kernel) : kernel_(kernel), graph_(kernel.graph) {
    kernel.program.input_bytes = sizeof(java::Launch);
    for (const Node& node : graph_.nodes()) {
      for (const auto& [field, offset] : node.written_fields) written_.insert(field);
    }
  }

  void run() {
    // An object whose fields have all become inputs is not needed itself.
    for (Function* function : kernel_.functions()) {
      for (const ValueId id : function->instructions()) read_from_inputs((*function)[id]);
      remove_dead_code(*function);
    }
    for (Function* function : kernel_.functions()) {
      for (const ValueId id : function->instructions()) lower((*function)[id]);
      gather_inputs(*function);
    }
    note_widest_element();
  }

 private:
  /// `offset` is set by the first call for a place.
  void become_input(Value& value, std::optional<std::size_t>& offset, Type type) {
    std::size_t& end = kernel_.program.input_bytes;
    if (!offset) {
      offset = round_up(end, width(type));
      end = *offset + width(type);
      if (end > kMostInputBytes) throw Refusal("the call has too many steps and static fields");
      kernel_.inputs.push_back({type, *offset, value.field});
    }
    const auto input = std::ranges::find(kernel_.inputs, *offset, &Input::offset);
    value = {.op = Op::kInput,
             .type = value.type,
             .immediate = input - kernel_.inputs.begin(),
             .points_to = value.points_to,
             .block = value.block};
  }

  void read_from_inputs(Value& value) {
    if (value.op != Op::kGetField) return;
    for (Node* node : kernel_.nodes(value.reads)) {
      if (node->is_shared() && value.field->is(kVolatile))
        graph_.slot(*node, *value.field).watched = true;
    }
    if (written_.contains(value.field)) return;
    const std::vector<Node*> nodes = kernel_.nodes(value.reads);
    if (nodes.size() != 1 || !nodes[0]->is_single()) return;
    Slot& slot = graph_.slot(*nodes[0], *value.field);
    if (slot.input || kernel_.program.input_bytes < kInputBytesForFields) {
      become_input(value, slot.input, value.stored);
    }
  }

  void lower(Value& value) {
    if (value.op == Op::kRoot) {
      return become_input(value, graph_.root(value.number()).input, Type::kReference);
    }
    if (value.field != nullptr) {
      const std::size_t offset = kernel_.offsets.at(value.field);
      value.immediate = static_cast<std::int64_t>(offset);
      if (is_update(value.op)) graph_.updated_fields.insert(value.field);
      for (Node* node : kernel_.nodes(value.op == Op::kGetField ? value.reads : value.writes)) {
        graph_.slot(*node, *value.field).offset = offset;
      }
    }
    if (value.reads.nodes != nullptr) value.reads.memory = memory_to_read(value);
    if (value.writes.nodes != nullptr) value.writes.memory = memory_to_write(value);
  }

  [[nodiscard]] Memory memory_to_read(const Value& value) const {
    const auto may_change = [&](const Node* node) {
      if (value.field != nullptr) return written_.contains(value.field);
      return node->elements.written || (graph_.aliased && node->element_type != Type::kReference);
    };
    const std::vector<Node*> nodes = kernel_.nodes(value.reads);
    const auto may_have_stored = [&](const Node* node) {
      return node->is_shared() && value.stored == Type::kReference && may_change(node);
    };
    if (std::ranges::any_of(nodes, &Node::is_new))
      return std::ranges::any_of(nodes, may_have_stored) ? Memory::kEither : Memory::kPlain;
    return std::ranges::any_of(nodes, may_change) ? Memory::kTracked : Memory::kConstant;
  }

  [[nodiscard]] Memory memory_to_write(const Value& value) const {
    const std::vector<Node*> nodes = kernel_.nodes(value.writes);
    if (std::ranges::none_of(nodes, &Node::is_tracked)) return Memory::kPlain;
    return std::ranges::all_of(nodes, &Node::is_tracked) ? Memory::kTracked : Memory::kEither;
  }

  /// Each input becomes one value, at the start of the entry, and so lies outside all loops.
  static void gather_inputs(Function& function) {
    std::map<std::int64_t, ValueId> inputs;
    Replacements replacements;
    for (const ValueId id : function.instructions()) {
      if (function[id].op != Op::kInput) continue;
      const auto [entry, added] = inputs.try_emplace(function[id].immediate);
      if (added) entry->second = function.add(0, function[id]);
      replacements.add(id, entry->second);
    }
    std::vector<ValueId>& code = function.blocks[0].code;
    auto at = code.begin();
    for (const auto& [number, id] : inputs) at = code.insert(at, id) + 1;
    replacements.apply(function);
  }

  void note_widest_element() {
    Program& program = kernel_.program;
    const auto note = [&](const Slot& slot, Type type) {
      const bool in_memory = slot.written || (slot.read && !slot.input);
      if (in_memory && type != Type::kReference) {
        program.widest_element = std::max(program.widest_element, width(type));
      }
    };
    const auto [terminal, type] = program.pipeline.terminal();
    if (terminal == Step::kToArray && type != Type::kReference)
      program.widest_element = width(type);
    for (const Node& node : graph_.nodes()) {
      if (node.is_new()) continue;
      note(node.elements, node.element_type);
      for (const Slot& slot : node.fields) note(slot, slot.field->type());
    }
  }

  Kernel& kernel_;
  ObjectGraph& graph_;
  /// The fields that are written on the heap.
  std::set<const Field*> written_;
};

}  // namespace

void lower_accesses(Kernel& kernel) { Lowering(kernel).run(); }

}  // namespace offload::compiler
