// Elements, the allocation of arrays, and the JDK's methods on whole ranges.
#include <algorithm>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

/// By newarray's operand, from 4.
constexpr std::string_view kPrimitiveArrays = "ZCFDBSIJ";

Class& component_of(Class& array) {
  return array.resolve(class_name_in(std::string_view(array.name()).substr(1)));
}

}  // namespace

void BlockTranslator::array_length() { push(apply(Op::kLength, Type::kInt, {non_null(pop())})); }

void BlockTranslator::check_bounds(Op test, const std::vector<Operand>& operands) {
  require(apply(test, Type::kInt, operands), "an array index out of bounds");
}

NodeSet BlockTranslator::note_read(const Operand& array) {
  NodeSet loaded;
  for (Node* node : nodes_of(array)) {
    Slot& elements = graph_.elements(*node);
    elements.read = true;
    if (elements.place != nullptr) loaded.insert(elements.place->contents);
  }
  return loaded;
}

void BlockTranslator::note_write(const Operand& array, const NodeSet& values) {
  for (Node* node : nodes_of(array)) {
    if (node->element_type != Type::kReference) continue;
    Class& component = component_of(*node->type);
    for (const Node* value : nodes_of({.nodes = values})) {
      if (!value->type->is_subtype_of(component) &&
          !apparent_class(*value->type).is_subtype_of(component)) {
        throw Unsupported("a store that may raise an ArrayStoreException",
                          "use arrays of one class there");
      }
    }
    translator_.add_contents(*graph_.elements(*node).place, values);
    if (node->is_shared()) translator_.note_escapes(values);
  }
  for (Node* node : nodes_of(array)) node->elements.written = true;
}

void BlockTranslator::load_element(Type type) {
  std::vector<Operand> operands = pop(2);
  const Operand& array = operands[0] = non_null(operands[0]);
  const NodeSet loaded = note_read(array);
  check_bounds(Op::kInBounds, operands);
  push(emit({.op = Op::kLoad,
             .type = type,
             .operands = ids(operands),
             .stored = type,
             .reads = {graph_.intern(array.nodes)}},
            loaded));
}

void BlockTranslator::store_element(Type type) {
  std::vector<Operand> operands = pop(3);
  const Operand& array = operands[0] = non_null(operands[0]);
  check_bounds(Op::kInBounds, {array, operands[1]});
  const std::vector<Node*> nodes = nodes_of(array);
  const auto alike = [&](const Node* node) { return node->type == nodes[0]->type; };
  if (type == Type::kReference && !nodes.empty() && std::ranges::all_of(nodes, alike)) {
    const auto component = [&]() -> Class& { return component_of(*nodes[0]->type); };
    require_class(operands[2], component, "a store of the wrong class");
  }
  note_write(array, operands[2].nodes);
  note_escape(operands[2]);
  emit({.op = Op::kStore,
        .operands = ids(operands),
        .stored = type,
        .writes = {graph_.intern(array.nodes)}});
}

void BlockTranslator::new_array() {
  const int operand = instruction_->operand;
  if (instruction_->opcode == kMultianewarray) {
    const auto dimensions = static_cast<std::size_t>(instruction_->extra);
    return push(allocate_array(linker_.class_at(owner_, operand), dimensions));
  }
  const std::string name =
      instruction_->opcode == kNewarray
          ? std::string{'[', kPrimitiveArrays.at(static_cast<std::size_t>(operand - 4))}
          : std::string(1, '[').append(
                descriptor_of_class(linker_.pool(owner_).class_name(operand)));
  push(allocate_array(owner_.resolve(name), 1));
}

Operand BlockTranslator::allocate_array(Class& type, std::size_t dimensions) {
  const std::vector<Operand> lengths = pop(dimensions);
  std::vector<Node*> nodes;
  for (const Operand& length : lengths) {
    Node& node = allocation(nodes.empty() ? type : component_of(*nodes.back()->type), nodes.size());
    require(apply(Op::kLessOrEqual, Type::kInt, {number(0), length}), "a negative array size");
    if (!nodes.empty()) {
      nodes.back()->next_dimension = &node;
      translator_.add_contents(*graph_.elements(*nodes.back()).place, {node.id});
      node.rows = dimensions == 2;
      if (!node.rows) node.held.insert(node.id);  // Each is made while the earlier ones are alive.
    }
    nodes.push_back(&node);
  }
  const NodeId node = nodes.at(0)->id;
  return emit({Op::kNewArray, Type::kReference, ids(lengths), static_cast<std::int64_t>(node)},
              {node});
}

void BlockTranslator::clone_array() {
  const std::vector<Node*> nodes = nodes_of(peek());
  if (nodes.empty()) {
    non_null(peek());
    return;
  }
  Class& type = *nodes[0]->type;
  if (!type.name().starts_with('[') ||
      !std::ranges::all_of(nodes, [&](const Node* node) { return node->type == &type; })) {
    throw Unsupported("a clone of anything but one kind of array", "copy it with a constructor");
  }
  // The original stays on the stack meanwhile, so that the copy cannot take its room.
  const Operand original = non_null(peek());
  const Operand length = apply(Op::kLength, Type::kInt, {original});
  push(length);
  const Operand copy = allocate_array(type, 1);
  const Operand zero = number(0);
  pop();
  for (const Operand& operand : {copy, original, zero, copy, zero, length}) push(operand);
  copy_range();
}

void BlockTranslator::copy_range() {
  std::vector<Operand> operands = pop(5);
  Operand both = operands[0];
  both.nodes.insert(operands[2].nodes);
  const std::vector<Node*> nodes = nodes_of(both);
  const Type type = nodes.empty() ? Type::kInt : nodes[0]->element_type;
  if (!std::ranges::all_of(nodes, [&](const Node* node) {
        return node->is_array() && node->element_type == type && !node->is_resident();
      })) {
    throw Unsupported("an arraycopy between different kinds of array",
                      "copy each kind in a place of its own");
  }
  const Operand& from = operands[0] = non_null(operands[0]);
  const Operand& to = operands[2] = non_null(operands[2]);
  check_bounds(Op::kRangeInBounds, {from, operands[1], operands[4]});
  check_bounds(Op::kRangeInBounds, {to, operands[3], operands[4]});
  note_write(to, note_read(from));
  emit({.op = Op::kCopyRange,
        .operands = ids(operands),
        .stored = type,
        .reads = {graph_.intern(from.nodes)},
        .writes = {graph_.intern(to.nodes)}});
}

void BlockTranslator::sort_range(const Method& method) {
  const std::vector<Operand> arguments = pop(Signature(method.descriptor).parameters.size());
  const Operand array = non_null(arguments[0]);
  const std::vector<Operand> range =
      arguments.size() == 1
          ? std::vector{array, number(0), apply(Op::kLength, Type::kInt, {array})}
          : std::vector{array, arguments[1],
                        apply(Op::kSub, Type::kInt, {arguments[2], arguments[1]})};
  check_bounds(Op::kRangeInBounds, range);
  note_write(array, note_read(array));
  const Access access{graph_.intern(array.nodes)};
  emit({.op = Op::kSortRange,
        .operands = ids(range),
        .stored = type_of(method.descriptor.substr(2)),
        .reads = access,
        .writes = access});
}

}  // namespace offload::compiler
