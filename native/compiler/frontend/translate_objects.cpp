// Fields, the allocation of objects, and type tests.
#include <algorithm>
#include <set>

#include "compiler/frontend/block_translator.hpp"

namespace offload::compiler {

std::vector<Node*> BlockTranslator::nodes_of(const Operand& reference) {
  if (reference.nodes.contains(kOpaque)) throw Unsupported("a use of a string constant");
  return graph_.nodes_in(reference.nodes);
}

Operand BlockTranslator::non_null(Operand reference) {
  if (!reference.nodes.contains(kNull)) return reference;
  require(apply(Op::kIsSet, Type::kInt, {reference}), "a null reference");
  frame_.for_each([&](Operand& copy) {
    if (copy.value == reference.value) copy.nodes.erase(kNull);
  });
  reference.nodes.erase(kNull);
  return reference;
}

/// A copy of a half-built object would miss the fields that are set later.
void BlockTranslator::note_escape(const Operand& reference) {
  if (reference.role != Operand::Role::kSelf) return;
  for (Node* node : nodes_of(reference)) node->needs_address = true;
}

void BlockTranslator::require_initialised(Class& type) {
  if (!awaits_initialiser(type)) return;
  throw Stopped{
      trap({.kind = Trap::Kind::kInitialiser,
            .message = "a use of " + dotted(type.name()) + ", which is not initialised yet,",
            .awaited = &type})};
}

Operand BlockTranslator::holder_of(const Field& field) {
  if (!field.is(kStatic)) return non_null(pop());
  require_initialised(*field.owner);
  const Node& statics = graph_.statics_of(*field.owner);
  const auto root = static_cast<std::int64_t>(graph_.number_of_root(*statics.place));
  return emit({.op = Op::kRoot, .type = Type::kReference, .immediate = root}, {statics.id});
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
  const Operand object = holder_of(field);
  const std::vector<Node*> nodes = nodes_of(object);
  if (value.type == Type::kReference && !std::ranges::all_of(nodes, &Node::is_new)) {
    throw Unsupported("a store of a reference into the field " + full_name(field));
  }

  NodeSet loaded;
  for (Node* node : nodes) {
    if (!node->type->is_subtype_of(*field.owner)) throw Refusal("a field is used on a wrong class");
    Slot& slot = graph_.slot(*node, field);
    (writes ? slot.written : slot.read) = true;
    if (writes && object.role != Operand::Role::kSelf) node->needs_address = true;
    if (slot.place == nullptr) continue;
    loaded.insert(slot.place->contents);
    if (writes) translator_.add_contents(*slot.place, value.nodes);
  }
  if (writes) return put_field(object, field, value);
  push(emit({.op = Op::kGetField,
             .type = field.type(),
             .operands = {object.value},
             .stored = field.type(),
             .field = &field,
             .reads = {graph_.intern(object.nodes)}},
            loaded));
}

void BlockTranslator::put_field(const Operand& object, const Field& field, const Operand& value) {
  note_escape(value);
  Value put{.op = Op::kPutField,
            .operands = {object.value, value.value},
            .stored = field.type(),
            .field = &field,
            .writes = {graph_.intern(object.nodes)}};
  if (object.role != Operand::Role::kSelf) {
    emit(std::move(put));
    return;
  }
  put.op = Op::kInitField;
  put.type = Type::kReference;
  // The field may never lie in memory, where it would be cut to its width.
  if (promoted(put.stored) != put.stored) put.operands[1] = convert(value, put.stored).value;
  advance_construction(object, emit(std::move(put), object.nodes).value);
}

void BlockTranslator::advance_construction(const Operand& object, ValueId value) {
  if (object.role == Operand::Role::kPlain) throw Refusal("an object is constructed twice");
  frame_.for_each([&](Operand& copy) {
    if (!copy.has_role_of(object)) return;
    copy.value = value;
    if (copy.role == Operand::Role::kFresh) copy = {copy.type, value, copy.nodes};
  });
}

NodeSet BlockTranslator::held() {
  NodeSet nodes = function_.held;
  frame_.for_each([&](const Operand& operand) {
    for (const Node* node : graph_.nodes_in(operand.nodes)) {
      if (node->is_new()) nodes.insert(node->id);
    }
  });
  return nodes;
}

Node& BlockTranslator::allocation(Class& type, std::size_t dimension) {
  Node*& node = function_.allocations[{instruction_->offset, dimension, &type}];
  if (node == nullptr) node = &graph_.add_allocation(type);
  node->held.insert(held());
  return *node;
}

void BlockTranslator::new_object() {
  Class& type = linker_.class_at(owner_, instruction_->operand);
  if (type.elements() != Type::kVoid) throw Unsupported("a new DeviceArray");
  require_initialised(type);
  const NodeId node = allocation(type, 0).id;
  push(emit({Op::kNewObject, Type::kReference, {}, static_cast<std::int64_t>(node)}, {node}));
  peek().role = Operand::Role::kFresh;
  peek().offset = instruction_->offset;
}

std::vector<Operand> BlockTranslator::narrow(Operand& reference, const WantedClass& wanted) {
  std::vector<Operand> operands{reference};
  std::set<int> passing;
  for (const Node* node : nodes_of(reference)) {
    if (!node->type->is_subtype_of(wanted())) {
      reference.nodes.erase(node->id);
    } else if (passing.insert(node->class_id).second) {
      operands.push_back(number(node->class_id));
    }
  }
  return operands;
}

void BlockTranslator::require_class(Operand& reference, const WantedClass& wanted,
                                    std::string construct) {
  std::vector<Operand> test = narrow(reference, wanted);
  if (reference.nodes == test[0].nodes) return;
  test.push_back(number(0));  // Null passes.
  require(apply(Op::kHasClass, Type::kInt, test), std::move(construct));
}

void BlockTranslator::test_type() {
  const auto named = [&]() -> Class& { return linker_.class_at(owner_, instruction_->operand); };
  if (instruction_->opcode == kCheckcast) return require_class(peek(), named, "a failed cast");
  Operand reference = pop();
  push(apply(Op::kHasClass, Type::kInt, narrow(reference, named)));
}

}  // namespace offload::compiler
