// Calls.
#include <algorithm>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/intrinsics.hpp"

namespace offload::compiler {
namespace {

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
    const bool on_same_object =
        method.is(kStatic) || method.is_constructor() || above->receivers.meets(arguments[0].nodes);
    count += on_same_object ? 1 : 0;
  }
  return count;
}

}  // namespace

void BlockTranslator::invoke() {
  const Opcode opcode = instruction_->opcode;
  if (opcode == kInvokedynamic) {
    throw Unsupported(dynamic_construct(linker_.pool(owner_).dynamic_name(instruction_->operand)));
  }
  const Method& method = linker_.method_at(owner_, instruction_->operand);
  refuse_if_barred(method);
  if (method.is(kStatic) != (opcode == kInvokestatic)) {
    throw Unsupported("a call of " + full_name(method) + ", which does not link");
  }
  if (translate_intrinsic(*this, method)) return;

  const Signature signature(method.descriptor);
  std::vector<Operand> arguments = pop(signature.parameters.size() + (method.is(kStatic) ? 0 : 1));
  if (method.is(kStatic)) {
    require_initialised(*method.owner);
  } else {
    arguments[0] = non_null(arguments[0]);
  }
  if (signature.result == Type::kReference || method.is_constructor()) {
    std::for_each(arguments.begin() + (method.is_constructor() ? 1 : 0), arguments.end(),
                  [&](const Operand& argument) { note_escape(argument); });
  }
  std::vector<CallTarget> targets = opcode == kInvokestatic || opcode == kInvokespecial
                                        ? std::vector{call_target(method, arguments)}
                                        : dispatch(method, arguments);

  // With no target the receiver is null, or the heap has not been walked that far yet.
  bool can_return = targets.empty();
  NodeSet returned;
  for (const CallTarget& target : targets) {
    can_return |= target.callee->can_return;
    returned.insert(target.callee->returned);
  }
  const Operand result =
      emit({Op::kCall, method.is_constructor() ? Type::kReference : signature.result,
            ids(arguments), std::ssize(out_.calls)},
           returned);
  out_.calls.push_back(std::move(targets));
  if (!can_return) throw Stopped{0};
  if (method.is_constructor()) return advance_construction(arguments[0], result.value);
  if (result.type != Type::kVoid) push(result);
}

CallTarget BlockTranslator::call_target(const Method& method,
                                        const std::vector<Operand>& arguments) {
  Activation*& callee = function_.callees[{instruction_->offset, &method}];
  if (callee == nullptr) {
    callee = &translator_.activate(method, &function_, instruction_->line,
                                   nesting(function_, method, arguments));
  }
  translator_.translate(*callee, arguments, held());
  return {callee};
}

std::vector<CallTarget> BlockTranslator::dispatch(const Method& resolved,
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
    refuse_if_barred(*method);
    auto choice = std::ranges::find(choices, method, &Choice::method);
    if (choice == choices.end()) choice = choices.insert(choice, {method});
    choice->receivers.insert(node->id);
    choice->class_ids.insert(node->class_id);
  }
  std::vector<CallTarget> targets;
  for (const Choice& choice : choices) {
    arguments[0].nodes = choice.receivers;
    targets.push_back(call_target(*choice.method, arguments));
    targets.back().class_ids.assign(choice.class_ids.begin(), choice.class_ids.end());
  }
  return targets;
}

void BlockTranslator::apply_intrinsic(Op op, const Method& method) {
  const Signature signature(method.descriptor);
  push(apply(op, signature.result, pop(signature.parameters.size())));
}

bool BlockTranslator::call_machine_code(const Method& method) {
  const std::size_t routine = translator_.routine(method);
  if (routine == kNone) return false;
  push(emit({Op::kMachineCall, Type::kDouble,
             ids(pop(Signature(method.descriptor).parameters.size())),
             static_cast<std::int64_t>(routine)}));
  guard(apply(Op::kIsAnswer, Type::kInt, {peek()}),
        {Trap::Kind::kUnsupported,
         "an argument of " + full_name(method) + " for which its code was not translated"});
  return true;
}

void BlockTranslator::construct_nothing() {
  const Operand object = pop();
  advance_construction(object, object.value);
}

void BlockTranslator::require_resident_receiver(const Method& method) {
  const std::size_t parameters = Signature(method.descriptor).parameters.size();
  if (method.is(kStatic) || !std::ranges::all_of(nodes_of(peek(parameters)), &Node::is_resident)) {
    throw Unsupported("a call of " + full_name(method));
  }
}

}  // namespace offload::compiler
