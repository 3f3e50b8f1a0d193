// Fields, elements, allocation and type tests.
#include <algorithm>
#include <set>

#include "compiler/block_translator.hpp"

namespace offload::compiler {
namespace {

using Kind = Operand::Kind;

/// By newarray's operand, from 4.
constexpr std::string_view kPrimitiveArrays = "ZCFDBSIJ";

std::string array_of(const std::string& component) {
  return component.starts_with('[') ? "[" + component : "[L" + component + ";";
}

Class& component_of(Class& array) {
  const std::string& name = array.name();
  return array.resolve(name[1] == '[' ? name.substr(1) : name.substr(2, name.size() - 3));
}

}  // namespace

std::vector<Node*> BlockTranslator::nodes_of(const Operand& reference) {
  if (reference.nodes[kOpaque]) throw Unsupported("a use of a string constant");
  return graph_.nodes_in(reference.nodes);
}

Operand BlockTranslator::non_null(Operand reference) {
  if (!reference.nodes[kNull]) return reference;
  require(Operand::apply("is_set", Type::kInt, {reference}), "a null reference");
  if (reference.kind == Kind::kLocal) local(static_cast<int>(reference.number)).nodes.reset(kNull);
  reference.nodes.reset(kNull);
  return reference;
}

/// A copy of a half-built object would miss the fields that are set later.
void BlockTranslator::note_escape(const Operand& reference) {
  if (reference.kind != Kind::kSelf) return;
  for (Node* node : nodes_of(reference)) node->needs_address = true;
}

void BlockTranslator::require_initialised(Class& type) {
  if (!awaits_initialiser(type)) return;
  throw Stopped{
      trap({.kind = Trap::Kind::kInitialiser,
            .message = "a use of " + dotted(type.name()) + ", which is not initialised yet,",
            .awaited = &type})};
}

void BlockTranslator::access_field() {
  const Opcode opcode = instruction_->opcode;
  const Field& field = linker_.field_at(owner_, instruction_->operand);
  const bool writes = opcode == kPutfield || opcode == kPutstatic;
  if (field.is(kVolatile)) throw Unsupported("the volatile field " + full_name(field));
  if (field.is(kStatic) != (opcode <= kPutstatic)) {
    throw Unsupported("the field " + full_name(field) + ", which does not link");
  }
  const Operand value = writes ? pop() : Operand();
  Operand object{.kind = Kind::kStatics, .type = Type::kReference};
  if (field.is(kStatic)) {
    require_initialised(*field.owner);
    object.nodes = only(graph_.statics_of(*field.owner).id);
  } else {
    object = non_null(pop());
  }
  const std::vector<Node*> nodes = nodes_of(object);
  if (value.type == Type::kReference && !std::ranges::all_of(nodes, &Node::is_new)) {
    throw Unsupported("a store of a reference into the field " + full_name(field));
  }

  NodeSet loaded;
  for (Node* node : nodes) {
    if (!node->type->is_subtype_of(*field.owner)) throw Refusal("a field is used on a wrong class");
    Slot& slot = graph_.slot(*node, field);
    (writes ? slot.written : slot.read) = true;
    if (writes && object.kind != Kind::kSelf) node->needs_address = true;
    if (slot.place == nullptr) continue;
    loaded |= slot.place->contents;
    if (writes) translator_.add_contents(*slot.place, value.nodes);
  }
  if (writes) {
    note_escape(value);
    return emit(op::PutField{object, &field, value});
  }
  push(temporary(field.type(), loaded));
  emit(op::GetField{peek(), object, &field});
}

op::Element BlockTranslator::element(const Operand& array, const Operand& index, Type type) {
  op::Element place{non_null(array), index, type,
                    trap({Trap::Kind::kException, "an array index out of bounds"})};
  if (place.index.kind == Kind::kApply) capture(place.index);
  return place;
}

NodeSet BlockTranslator::note_read(const Operand& array) {
  NodeSet loaded;
  for (Node* node : nodes_of(array)) {
    Slot& elements = graph_.elements(*node);
    elements.read = true;
    if (elements.place != nullptr) loaded |= elements.place->contents;
  }
  return loaded;
}

void BlockTranslator::note_write(const Operand& array, const NodeSet& values) {
  for (Node* node : nodes_of(array)) {
    if (node->element_type != Type::kReference) continue;
    if (!node->is_new()) throw Unsupported("a store of a reference into an array on the heap");
    Class& component = component_of(*node->type);
    for (const Node* value : graph_.nodes_in(values)) {
      if (!value->type->is_subtype_of(component)) {
        throw Unsupported("a store that may raise an ArrayStoreException");
      }
    }
    if (values[kOpaque]) throw Unsupported("a use of a string constant");
    translator_.add_contents(*graph_.elements(*node).place, values);
  }
  for (Node* node : nodes_of(array)) node->elements.written = true;
}

void BlockTranslator::load_element(Type type) {
  const std::vector<Operand> operands = pop(2);
  op::Element from = element(operands[0], operands[1], type);
  push(temporary(type, note_read(from.array)));
  emit(op::Load{peek(), std::move(from)});
}

void BlockTranslator::store_element(Type type) {
  std::vector<Operand> operands = pop(3);
  op::Element to = element(operands[0], operands[1], type);
  const std::vector<Node*> arrays = nodes_of(to.array);
  const auto alike = [&](const Node* array) { return array->type == arrays[0]->type; };
  if (type == Type::kReference && !arrays.empty() && std::ranges::all_of(arrays, alike)) {
    const auto component = [&]() -> Class& { return component_of(*arrays[0]->type); };
    require_class(operands[2], component, "a store of the wrong class");
  }
  note_write(to.array, operands[2].nodes);
  note_escape(operands[2]);
  emit(op::Store{std::move(to), operands[2]});
}

NodeSet BlockTranslator::held() const {
  NodeSet nodes = function_.held;
  for (const Operand& operand : frame_.stack) nodes |= operand.nodes;
  for (const int slot : block_.live_after(*instruction_)) {
    if (const auto live = frame_.locals.find(slot); live != frame_.locals.end()) {
      nodes |= live->second.nodes;
    }
  }
  return nodes;
}

Node& BlockTranslator::allocation(Class& type, std::size_t dimension) {
  Node*& node = function_.allocations[{instruction_->offset, dimension, &type}];
  if (node == nullptr) node = &graph_.add_allocation(type);
  node->held |= held();
  return *node;
}

void BlockTranslator::new_object() {
  Class& type = linker_.class_at(owner_, instruction_->operand);
  if (type.elements() != Type::kVoid) throw Unsupported("a new DeviceArray");
  require_initialised(type);
  Node& node = allocation(type, 0);
  push({.kind = Kind::kFresh,
        .type = Type::kReference,
        .number = instruction_->offset,
        .nodes = only(node.id)});
  emit(op::New{peek(), {&node}, {}});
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
          : array_of(linker_.pool(owner_).class_name(operand));
  push(allocate_array(owner_.resolve(name), 1));
}

/// Takes the lengths from the stack.
Operand BlockTranslator::allocate_array(Class& type, std::size_t dimensions) {
  std::vector<Operand> lengths = pop(dimensions);
  std::vector<Node*> nodes;
  for (Operand& length : lengths) {
    if (length.kind == Kind::kApply) capture(length);
    Node& node = allocation(nodes.empty() ? type : component_of(*nodes.back()->type), nodes.size());
    if (length.kind == Kind::kConstant && length.number >= 0) {
      node.constant_length = static_cast<int>(length.number);
    } else {
      require(Operand::apply("is_not_negative", Type::kInt, {length}), "a negative array size");
    }
    if (!nodes.empty()) {
      translator_.add_contents(*graph_.elements(*nodes.back()).place, only(node.id));
      node.rows = dimensions == 2;
      if (!node.rows) node.held.set(node.id);  // Each is made while the earlier ones are alive.
    }
    nodes.push_back(&node);
  }
  Operand array = temporary(Type::kReference, only(nodes.at(0)->id));
  emit(op::New{array, std::move(nodes), std::move(lengths)});
  return array;
}

Operand BlockTranslator::narrow(Operand& reference, const WantedClass& wanted) {
  std::vector<Operand> arguments{reference};
  std::set<int> passing;
  for (const Node* node : nodes_of(reference)) {
    if (!node->type->is_subtype_of(wanted())) {
      reference.nodes.reset(node->id);
    } else if (passing.insert(node->class_id).second) {
      arguments.push_back(Operand::constant(Type::kInt, node->class_id));
    }
  }
  return Operand::apply("has_class", Type::kInt, std::move(arguments));
}

void BlockTranslator::require_class(Operand& reference, const WantedClass& wanted,
                                    std::string construct) {
  Operand test = narrow(reference, wanted);
  if (reference.nodes == test.arguments[0].nodes) return;
  test.arguments.push_back(Operand::constant(Type::kInt, 0));  // Null passes.
  require(std::move(test), std::move(construct));
}

void BlockTranslator::test_type() {
  const auto named = [&]() -> Class& { return linker_.class_at(owner_, instruction_->operand); };
  if (instruction_->opcode == kCheckcast) {
    return require_class(peek(), named, "a failed cast");
  }
  Operand reference = pop();
  push(narrow(reference, named));
}

}  // namespace offload::compiler
