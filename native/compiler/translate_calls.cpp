// Calls, and the few methods that are not translated from their own bytecode.
#include <algorithm>

#include "compiler/block_translator.hpp"
#include "compiler/intrinsics.hpp"

namespace offload::compiler {
namespace {

using Kind = Operand::Kind;

bool is(const Method& method, std::string_view owner, std::string_view name) {
  return method.name == name && method.owner->name() == owner;
}

std::string dynamic_construct(const std::string& name) {
  if (name.starts_with("makeConcat")) return "string concatenation";
  if (name.ends_with("Switch")) return "a switch on patterns";
  if (name == "equals" || name == "hashCode" || name == "toString") return "a record's " + name;
  return "a lambda that is made inside the lambda";
}

/// A call of the same method on other objects, as in `f.andThen(g).andThen(h)`, does not count.
int nesting(const Activation& caller, const Method& method, const std::vector<Operand>& arguments) {
  int count = 0;
  for (const Activation* above = &caller; above != nullptr; above = above->caller) {
    if (above->method != &method) continue;
    const bool on_same_object = method.is(kStatic) || method.is_constructor() ||
                                (above->parameters[0].nodes & arguments[0].nodes).any();
    count += on_same_object ? 1 : 0;
  }
  return count;
}

bool sorts_primitives(const Method& method) {
  return is(method, "java/util/Arrays", "sort") && method.descriptor[2] != 'L';
}

}  // namespace

void BlockTranslator::invoke() {
  const Opcode opcode = instruction_->opcode;
  if (opcode == kInvokedynamic) {
    throw Unsupported(dynamic_construct(linker_.pool(owner_).dynamic_name(instruction_->operand)));
  }
  const Method& method = linker_.method_at(owner_, instruction_->operand);
  if (is_out_of_bounds(method)) throw Unsupported("a call of " + full_name(method));
  if (method.is(kStatic) != (opcode == kInvokestatic)) {
    throw Unsupported("a call of " + full_name(method) + ", which does not link");
  }
  if (invoke_builtin(method)) return;

  const Signature signature(method.descriptor);
  op::Call call{.result = {},
                .arguments = pop(signature.parameters.size() + (method.is(kStatic) ? 0 : 1)),
                .targets = {}};
  if (method.is(kStatic)) {
    require_initialised(*method.owner);
  } else {
    call.arguments[0] = non_null(call.arguments[0]);
  }
  if (signature.result == Type::kReference || method.is_constructor()) {
    std::for_each(call.arguments.begin() + (method.is_constructor() ? 1 : 0), call.arguments.end(),
                  [&](const Operand& argument) { note_escape(argument); });
  }
  call.targets = opcode == kInvokestatic || opcode == kInvokespecial
                     ? std::vector{call_target(method, call.arguments)}
                     : dispatch(method, call.arguments);

  // With no target the receiver is null, or the heap has not been walked that far yet.
  bool can_return = call.targets.empty();
  NodeSet returned;
  for (const op::Call::Target& target : call.targets) {
    can_return |= target.function->can_return;
    returned |= target.function->result.nodes;
  }
  if (signature.result != Type::kVoid) push(call.result = temporary(signature.result, returned));
  const Operand receiver = method.is_constructor() ? call.arguments[0] : Operand();
  emit(std::move(call));
  if (!can_return) throw Stopped{0};

  for (Operand& waiting : frame_.stack) {
    if (receiver.kind == Kind::kFresh && waiting.kind == Kind::kFresh &&
        waiting.number == receiver.number) {
      capture(waiting);
    }
  }
}

op::Call::Target BlockTranslator::call_target(const Method& method,
                                              const std::vector<Operand>& arguments) {
  Activation*& callee = function_.callees[{instruction_->offset, &method}];
  if (callee == nullptr) {
    callee = &translator_.activate(method, &function_, instruction_->line,
                                   nesting(function_, method, arguments));
  }
  translator_.translate(*callee, arguments, held());
  return {callee, {}};
}

std::vector<op::Call::Target> BlockTranslator::dispatch(const Method& resolved,
                                                        std::vector<Operand> arguments) {
  struct Choice {
    const Method* method;
    NodeSet receivers{};
    std::set<int> class_ids{};
  };
  std::vector<Choice> choices;
  for (const Node* node : nodes_of(arguments[0])) {
    if (node->is_resident()) throw Unsupported("a call of " + full_name(resolved));
    const Method* method = &select_method(*node->type, resolved);
    if (is_out_of_bounds(*method)) throw Unsupported("a call of " + full_name(*method));
    auto choice = std::ranges::find(choices, method, &Choice::method);
    if (choice == choices.end()) choice = choices.insert(choice, {method});
    choice->receivers.set(node->id);
    choice->class_ids.insert(node->class_id);
  }
  std::vector<op::Call::Target> targets;
  for (const Choice& choice : choices) {
    arguments[0].nodes = choice.receivers;
    targets.push_back(call_target(*choice.method, arguments));
    targets.back().class_ids.assign(choice.class_ids.begin(), choice.class_ids.end());
  }
  return targets;
}

bool BlockTranslator::invoke_builtin(const Method& method) {
  if (const auto function = intrinsic(method)) {
    const Signature signature(method.descriptor);
    push(Operand::apply(*function, signature.result, pop(signature.parameters.size())));
  } else if (is_inexact(method)) {
    return invoke_machine_code(method);
  } else if (is(method, "java/lang/Object", "<init>") || is(method, "java/lang/Record", "<init>")) {
    // They do nothing, and would only lengthen the source.
    if (peek().kind != Kind::kSelf) return false;
    pop();
  } else if (is(method, "java/lang/System", "arraycopy")) {
    copy_range();
  } else if (sorts_primitives(method)) {
    sort_range(method);
  } else if (is(method, "java/lang/Object", "clone")) {
    clone_array();
  } else if (method.owner->name() == "dev/offload/DeviceArray" ||
             method.owner->resident_elements() != Type::kVoid) {
    invoke_on_resident(method);
  } else {
    return false;
  }
  return true;
}

bool BlockTranslator::invoke_machine_code(const Method& method) {
  const MachineCode* code = translator_.machine_code(method);
  if (code == nullptr) return false;
  Operand result = Operand::apply(code->function, Type::kDouble,
                                  pop(Signature(method.descriptor).parameters.size()));
  capture(result);
  emit(op::Require{Operand::apply("machine::is_answer", Type::kInt, {result}),
                   trap({Trap::Kind::kUnsupported, "an argument of " + full_name(method) +
                                                       " for which its code was not translated"})});
  push(std::move(result));
  return true;
}

void BlockTranslator::invoke_on_resident(const Method& method) {
  const Signature signature(method.descriptor);
  if (method.is(kStatic) ||
      !std::ranges::all_of(nodes_of(peek(signature.parameters.size())), &Node::is_resident)) {
    throw Unsupported("a call of " + full_name(method));
  }
  if (method.name == "get" && signature.parameters.size() == 1)
    return load_element(signature.result);
  if (method.name == "set" && signature.parameters.size() == 2) {
    return store_element(signature.parameters[1]);
  }
  if (method.name != "length") throw Unsupported("a call of " + full_name(method));
  push(Operand::apply("length", Type::kInt, {non_null(pop())}));
}

void BlockTranslator::clone_array() {
  const std::vector<Node*> nodes = nodes_of(peek());
  if (nodes.empty()) {
    non_null(peek());
    peek().nodes.reset();
    return;
  }
  Class& type = *nodes[0]->type;
  if (!type.name().starts_with('[') ||
      !std::ranges::all_of(nodes, [&](const Node* node) { return node->type == &type; })) {
    throw Unsupported("a clone of anything but one kind of array");
  }
  // The original stays on the stack meanwhile, so that the copy cannot take its room.
  const Operand original = non_null(peek());
  const Operand length = Operand::apply("length", Type::kInt, {original});
  push(length);
  const Operand copy = allocate_array(type, 1);
  const Operand zero = Operand::constant(Type::kInt, 0);
  pop();
  for (const Operand& operand : {copy, original, zero, copy, zero, length}) push(operand);
  copy_range();
}

void BlockTranslator::copy_range() {
  const std::vector<Operand> operands = pop(5);
  Operand both = operands[0];
  both.nodes |= operands[2].nodes;
  const std::vector<Node*> nodes = nodes_of(both);
  const Type type = nodes.empty() ? Type::kInt : nodes[0]->element_type;
  if (!std::ranges::all_of(nodes, [&](const Node* node) {
        return node->is_array() && node->element_type == type && !node->is_resident();
      })) {
    throw Unsupported("an arraycopy between different kinds of array");
  }
  op::CopyRange copy{element(operands[0], operands[1], type),
                     element(operands[2], operands[3], type), operands[4]};
  note_write(copy.to.array, note_read(copy.from.array));
  emit(std::move(copy));
}

void BlockTranslator::sort_range(const Method& method) {
  const std::vector<Operand> operands = pop(Signature(method.descriptor).parameters.size());
  const bool whole = operands.size() == 1;
  const op::Element from =
      element(operands[0], whole ? Operand::constant(Type::kInt, 0) : operands[1],
              type_of(method.descriptor.substr(2)));
  note_write(from.array, note_read(from.array));
  emit(op::SortRange{from, whole ? Operand::apply("length", Type::kInt, {from.array})
                                 : Operand::apply("sub", Type::kInt, {operands[2], from.index})});
}

}  // namespace offload::compiler
