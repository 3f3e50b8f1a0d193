// Fields, the allocation of objects, and type tests.
#include <algorithm>
#include <array>
#include <set>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/reasons.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

/// A static field whose value may go into the kernel's source. The application's other constants
/// often differ from run to run, and would then defeat the kernel cache.
bool is_switch(const Field& field) {
  return field.is(kStatic) && field.is(kFinal) &&
         (field.type() == Type::kBoolean ||
          (is_whole(promoted(field.type())) && is_in_jdk(*field.owner)));
}

Slot& slot_of(ObjectGraph& graph, Node& node, const Field& field) {
  if (node.type->is_subtype_of(*field.owner)) return graph.slot(node, field);
  if (!is_substitute(*node.type)) throw Refusal("a field is used on a wrong class");
  throw Unsupported("a use of the field " + full_name(field),
                    "pass a String in place of the StringBuilder");
}

/// A map makes each of its views once, but a second one is as good.
bool caches_a_view(const Field& field) {
  constexpr auto kOwners = std::to_array<std::string_view>(
      {"java/util/AbstractMap", "java/util/HashMap", "java/util/TreeMap"});
  return (field.name.ends_with("Set") || field.name == "values") &&
         std::ranges::find(kOwners, field.owner->name()) != kOwners.end();
}

/// A collection of the JDK's sets it whenever it grows or shrinks.
bool counts_changes(const Field& field) {
  return field.name == "modCount" && is_in_jdk(*field.owner);
}

bool is_generator(const Class& type) {
  return type.name() == "java/util/SplittableRandom" ||
         (type.name().starts_with("jdk/") && type.name().find("/random/") != std::string::npos);
}

}  // namespace

std::vector<Node*> BlockTranslator::nodes_of(const Operand& reference) {
  if (reference.nodes.contains(kOpaque))
    throw Unsupported("a use of a dynamic constant or a method handle",
                      "call the method directly, and run without a coverage agent");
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

Operand BlockTranslator::require_made(Operand reference, bool made, const Unsupported& otherwise) {
  const NodeSet before = reference.nodes;
  for (const Node* node : nodes_of(reference)) {
    if (node->is_new() != made) reference.nodes.erase(node->id);
  }
  if (reference.nodes == before) return reference;
  if (reference.nodes.empty()) throw otherwise;
  const Operand test = apply(Op::kIsMade, Type::kInt, {reference});
  guard(made ? test : apply(Op::kIsZero, Type::kInt, {test}), trap(otherwise));
  return reference;
}

Operand BlockTranslator::statics_of(Class& type) {
  const Node& statics = graph_.statics_of(type);
  const auto root = static_cast<std::int64_t>(graph_.number_of_root(*statics.place));
  return emit({.op = Op::kRoot, .type = Type::kReference, .immediate = root}, {statics.id});
}

void BlockTranslator::access_field() {
  const Opcode opcode = instruction_->opcode;
  const Field& field = linker_.field_at(owner_, instruction_->operand);
  const bool writes = opcode == kPutfield || opcode == kPutstatic;
  if (field.is(kStatic) != (opcode <= kPutstatic))
    throw Unsupported("the field " + full_name(field) + ", which does not link");
  if (field.is(kStatic)) require_initialised(*field.owner);
  if (!writes && is_switch(field))
    return push(number(field.owner->static_value(field), field.type()));
  const Operand value = writes ? pop() : Operand();
  const Operand object = field.is(kStatic) ? statics_of(*field.owner) : non_null(pop());
  if (!writes) return push(get_field(object, field));
  if (is_generator(*field.owner) && std::ranges::any_of(nodes_of(object), &Node::is_single))
    throw refusal_of(*function_.method);
  if (caches_a_view(field)) return;
  if (!field.is(kVolatile)) return put_field(object, field, value);
  put_field(
      require_made(object, true,
                   Unsupported("a write to the volatile field " + full_name(field),
                               "return the result from the stream, or accumulate it in an atomic")),
      field, value);
}

Operand BlockTranslator::get_field(const Operand& object, const Field& field) {
  NodeSet loaded;
  for (Node* node : nodes_of(object)) {
    Slot& slot = slot_of(graph_, *node, field);
    // See Intrinsics.isRead.
    if (!std::exchange(slot.read, true) && node->is_new() &&
        node->type->name() == "java/lang/String")
      translator_.note_growth();
    if (slot.place == nullptr) continue;
    loaded.insert(slot.place->contents);
    if (const auto stored = graph_.stored_in_fields.find(&field);
        node->is_shared() && stored != graph_.stored_in_fields.end())
      loaded.insert(stored->second.contents);
    // A test of it may be answered from what it holds now, and leave no load.
    slot.watched |= node->is_shared() && field.is(kVolatile);
  }
  return emit({.op = Op::kGetField,
               .type = field.type(),
               .operands = {object.value},
               .stored = field.type(),
               .field = &field,
               .reads = {graph_.intern(object.nodes)}},
              loaded);
}

Operand BlockTranslator::get_made_up(const std::optional<Operand>& object, Field like,
                                     Class* type) {
  if (!object) {
    like.owner = &owner_.resolve("java/lang/Object");
    like.modifiers = kStatic;
  }
  like.modifiers |= kFinal;
  like.descriptor = type == nullptr ? "I" : descriptor_of_class(type->name());
  const Field& field = graph_.made_up_field(std::move(like));
  const Operand holder = object ? *object : statics_of(*field.owner);
  for (Node* node : nodes_of(holder)) {
    Place* place = graph_.slot(*node, field).place;
    if (place != nullptr && place->found.empty())
      graph_.add_found(*place, *type).constant = object ? nullptr : &field;
  }
  return get_field(holder, field);
}

Operand BlockTranslator::class_literal(Class& type) {
  Field constant = Field::made_up(Field::Source::kClass);
  constant.literal = &type;
  return get_made_up(std::nullopt, std::move(constant), &owner_.resolve("java/lang/Class"));
}

void BlockTranslator::put_field(const Operand& holder, const Field& field, const Operand& value) {
  const bool is_common = std::ranges::any_of(nodes_of(holder), &Node::is_single) &&
                         (value.type == Type::kReference || counts_changes(field));
  const Operand object =
      is_common ? require_made(holder, true,
                               Unsupported("a store into the field " + full_name(field) +
                                               " of an object that all elements share",
                                           "return the objects from the stream, or give each "
                                           "element its own place in an array"))
                : holder;
  for (Node* node : nodes_of(object)) {
    Slot& slot = slot_of(graph_, *node, field);
    slot.written = true;
    if (object.role != Operand::Role::kSelf) node->needs_address = node->changes_later = true;
    if (slot.place == nullptr) continue;
    translator_.add_contents(node->is_new() ? *slot.place : graph_.stored_in_fields[&field],
                             value.nodes);
    if (node->is_shared()) translator_.note_escapes(value.nodes);
  }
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

Operand BlockTranslator::allocate(Class& type) {
  const NodeId node = allocation(type, 0).id;
  return emit({Op::kNewObject, Type::kReference, {}, static_cast<std::int64_t>(node)}, {node});
}

void BlockTranslator::new_object() {
  Class& type = stand_in_for(linker_.class_at(owner_, instruction_->operand));
  if (type.elements() != Type::kVoid) throw Unsupported("a new DeviceArray", "use a plain array");
  require_initialised(type);
  push(allocate(type));
  peek().role = Operand::Role::kFresh;
  peek().offset = instruction_->offset;
}

std::vector<Operand> BlockTranslator::narrow(Operand& reference, const WantedClass& wanted) {
  std::vector<Operand> operands{reference};
  std::set<int> passing;
  for (const Node* node : nodes_of(reference)) {
    if (!node->type->is_subtype_of(wanted()) &&
        !apparent_class(*node->type).is_subtype_of(wanted())) {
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
  push(is_instance(pop(), named));
}

Operand BlockTranslator::is_instance(Operand reference, const WantedClass& wanted) {
  const std::vector<Operand> test = narrow(reference, wanted);
  if (test.size() == 1) return number(0);
  return reference.nodes == test[0].nodes ? is_set(reference)
                                          : apply(Op::kHasClass, Type::kInt, test);
}

}  // namespace offload::compiler
