// Classes as values, and the methods of Intrinsics.java, which explains them.
#include <algorithm>
#include <set>

#include "compiler/classfile/synthetic_class.hpp"
#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/intrinsics.hpp"
#include "compiler/frontend/reasons.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

constexpr std::string_view kIntrinsics = "dev/offload/internal/substitutes/Intrinsics";

[[noreturn]] void refuse_mixture() {
  throw Unsupported("a use of different classes in one place",
                    "give each class of object a loop of its own");
}

/// The string constant or class literal that a reference is sure to be, or null.
const Field* constant_in(BlockTranslator& block, const Operand& reference) {
  const std::vector<Node*> nodes = block.nodes_of(reference);
  return nodes.size() == 1 && !reference.nodes.contains(kNull) ? nodes[0]->constant : nullptr;
}

const std::string& pop_text(BlockTranslator& block) {
  const Field* constant = constant_in(block, block.pop());
  if (constant == nullptr) refuse_mixture();
  return constant->text;
}

/// An enum's constant with a body has a subclass of its own.
Class& declaring_class(Class& of_constant) {
  Class& above = *of_constant.superclass();
  return above.name() == "java/lang/Enum" ? of_constant : above;
}

/// Object.getClass and Enum.getDeclaringClass.
bool get_class(BlockTranslator& block, const Method& method) {
  const Operand object = block.non_null(block.pop());
  std::optional<Operand> result;
  std::set<int> done;
  for (const Node* node : block.nodes_of(object)) {
    if (!done.insert(node->class_id).second) continue;
    Class& apparent = apparent_class(*node->type);
    if (is_synthetic(apparent) || apparent.is_interface()) throw refusal_of(method);
    Operand one =
        block.class_literal(method.name == "getClass" ? apparent : declaring_class(apparent));
    if (result) {
      const Operand test =
          block.apply(Op::kHasClass, Type::kInt, {object, block.number(node->class_id)});
      result->nodes.insert(one.nodes);
      one = block.emit({Op::kSelect, Type::kReference, {test.value, one.value, result->value}},
                       result->nodes);
    }
    result = one;
  }
  block.push(result ? *result : block.nothing(Type::kReference));
  return true;
}

/// Class.isInstance and Class.cast.
bool test_class(BlockTranslator& block, const Method& method) {
  const Field* constant = constant_in(block, block.peek(1));
  if (constant == nullptr) return false;
  Operand object = block.pop(2).back();
  const auto wanted = [&]() -> Class& { return *constant->literal; };
  if (method.name == "cast") block.require_class(object, wanted, "a failed cast");
  block.push(method.name == "cast" ? object : block.is_instance(object, wanted));
  return true;
}

/// The one member that all the object's classes have, or null if there is no object yet.
template <class Find>
auto common_member(BlockTranslator& block, const Operand& object, const Find& find) {
  decltype(find(block.owner())) common = nullptr;
  for (const Node* node : block.nodes_of(object)) {
    const auto* member = find(*node->type);
    if (member == nullptr)
      throw Unsupported("a class that is different in this JDK", "use a JDK that Offload knows");
    if (std::exchange(common, member) != member && node != block.nodes_of(object).front())
      refuse_mixture();
  }
  return common;
}

const Field* pop_field(BlockTranslator& block, Operand& object) {
  const std::string& name = pop_text(block);
  object = block.non_null(block.pop());
  return common_member(block, object, [&](Class& type) { return field_named(type, name); });
}

bool get_named(BlockTranslator& block, const Method& method) {
  Operand object;
  const Field* field = pop_field(block, object);
  block.push(field == nullptr ? block.nothing(Signature(method.descriptor).result)
                              : block.get_field(object, *field));
  return true;
}

bool set_named(BlockTranslator& block, const Method& /*method*/) {
  const Operand value = block.pop();
  Operand object;
  if (const Field* field = pop_field(block, object)) block.put_field(object, *field, value);
  return true;
}

bool clear_at_commit(BlockTranslator& block, const Method& /*method*/) {
  Operand object;
  const Field* field = pop_field(block, object);
  if (field == nullptr) return true;
  object = block.require_made(
      object, false, Unsupported("an image that the lambda makes", "make it before the stream"));
  for (Node* node : block.nodes_of(object)) {
    Slot& slot = block.graph().slot(*node, *field);
    slot.read = slot.written = true;
    slot.update = {Op::kBitOr, Type::kInt};
  }
  block.emit({.op = Op::kUpdateField,
              .operands = {object.value, block.number(1).value},
              .stored = Type::kInt,
              .field = field,
              .by = Op::kBitOr,
              .writes = {block.graph().intern(object.nodes)}});
  return true;
}

bool call_named(BlockTranslator& block, const Method& method) {
  const std::string& name = pop_text(block);
  const Method* found = common_member(block, block.peek(), [&](Class& type) {
    const Method* highest = nullptr;
    for (Class* step = &type; step != nullptr; step = step->superclass()) {
      for (const Method& own : step->methods()) {
        if (own.name == name && own.descriptor.starts_with("()")) highest = &own;
      }
    }
    return highest;
  });
  const Type result = Signature(method.descriptor).result;
  if (found != nullptr && Signature(found->descriptor).result != result) refuse_mixture();
  if (found != nullptr) {
    block.call(*found, true);
  } else {
    block.non_null(block.pop());
    block.push(block.nothing(result));
  }
  return true;
}

bool is_named_class(BlockTranslator& block, const Method& /*method*/) {
  const std::string& name = pop_text(block);
  block.push(
      block.is_instance(block.pop(), [&]() -> Class& { return block.owner().resolve(name); }));
  return true;
}

bool as_named_class(BlockTranslator& block, const Method& /*method*/) {
  const std::string& name = pop_text(block);
  block.require_class(
      block.peek(), [&]() -> Class& { return block.owner().resolve(name); }, "a failed cast");
  return true;
}

bool is_made(BlockTranslator& block, const Method& /*method*/) {
  const Operand object = block.non_null(block.pop());
  const std::vector<Node*> nodes = block.nodes_of(object);
  const auto made = std::ranges::count_if(nodes, &Node::is_new);
  block.push(made == 0 || made == std::ssize(nodes)
                 ? block.number(made == 0 ? 0 : 1)
                 : block.apply(Op::kIsMade, Type::kInt, {object}));
  return true;
}

bool is_read(BlockTranslator& block, const Method& /*method*/) {
  const auto has_read_field = [](const Node* node) {
    return node->escapes || std::ranges::any_of(node->fields, &Slot::read);
  };
  block.push(
      block.number(std::ranges::any_of(block.nodes_of(block.pop()), has_read_field) ? 1 : 0));
  return true;
}

bool has_jdk_spliterator(BlockTranslator& block, const Method& /*method*/) {
  const auto has_one = [](const Node* node) {
    Class& owner = *find_method(*node->type, "spliterator", "()Ljava/util/Spliterator;").owner;
    if (!is_in_jdk(owner)) return false;
    // An interface's goes through those methods, and a class's reads its own fields.
    if (owner.is_interface()) return true;
    for (Class* step = node->type; !is_in_jdk(*step); step = step->superclass()) {
      const auto traverses = [](const Method& method) {
        return method.name == "get" || method.name == "size" || method.name == "iterator" ||
               method.name == "listIterator";
      };
      if (std::ranges::any_of(step->methods(), traverses)) return false;
    }
    return true;
  };
  block.push(block.number(std::ranges::all_of(block.nodes_of(block.pop()), has_one) ? 1 : 0));
  return true;
}

bool allocate_blank(BlockTranslator& block, const Method& /*method*/) {
  const Field* constant = constant_in(block, block.pop());
  if (constant == nullptr) refuse_mixture();
  block.push(block.allocate(*constant->literal));
  return true;
}

bool allocate_named(BlockTranslator& block, const Method& /*method*/) {
  block.push(block.allocate(block.owner().resolve(pop_text(block))));
  return true;
}

bool new_array_of(BlockTranslator& block, const Method& /*method*/) {
  const Operand length = block.pop();
  const Operand type = block.non_null(block.pop());
  const std::vector<Node*> nodes = block.nodes_of(type);
  if (nodes.empty()) {
    block.push(block.nothing(Type::kReference));
    return true;
  }
  const Field* constant = constant_in(block, type);
  if (constant == nullptr) refuse_mixture();
  block.push(length);
  block.push(block.allocate_array(*constant->literal, 1));
  return true;
}

bool identity_hash(BlockTranslator& block, const Method& /*method*/) {
  const Unsupported unknown("the identity hash code of an array or a new object",
                            "give its class a hashCode method");
  const Operand object = block.require_made(block.non_null(block.pop()), false, unknown);
  if (std::ranges::any_of(block.nodes_of(object), &Node::is_array)) throw unknown;
  block.push(block.get_made_up(
      object,
      Field::made_up(Field::Source::kIdentityHash, &block.owner().resolve("java/lang/Object")),
      nullptr));
  return true;
}

bool unsupported(BlockTranslator& block, const Method& /*method*/) {
  throw Unsupported("a rare use of the JDK", pop_text(block));
}

}  // namespace

void register_reflection(IntrinsicRegistry& all) {
  all[{"java/lang/Object", "getClass"}] = get_class;
  all[{"java/lang/Enum", "getDeclaringClass"}] = get_class;
  all[{"java/lang/Class", "isInstance"}] = test_class;
  all[{"java/lang/Class", "cast"}] = test_class;
  for (const std::string_view name : {"field", "booleanField", "intField", "longField"})
    all[{kIntrinsics, name}] = get_named;
  for (const std::string_view name : {"call", "callBoolean", "callLong"})
    all[{kIntrinsics, name}] = call_named;
  all[{kIntrinsics, "setField"}] = set_named;
  all[{kIntrinsics, "clearAtCommit"}] = clear_at_commit;
  all[{kIntrinsics, "is"}] = is_named_class;
  all[{kIntrinsics, "as"}] = as_named_class;
  all[{kIntrinsics, "isMade"}] = is_made;
  all[{kIntrinsics, "isRead"}] = is_read;
  all[{kIntrinsics, "hasJdkSpliterator"}] = has_jdk_spliterator;
  all[{kIntrinsics, "allocate"}] = allocate_blank;
  all[{kIntrinsics, "allocateNamed"}] = allocate_named;
  all[{kIntrinsics, "newArray"}] = new_array_of;
  all[{kIntrinsics, "identityHash"}] = identity_hash;
  all[{kIntrinsics, "unsupported"}] = unsupported;
}

}  // namespace offload::compiler
