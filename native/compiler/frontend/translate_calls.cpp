// Calls.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/intrinsics.hpp"
#include "compiler/frontend/reasons.hpp"
#include "compiler/frontend/substitutes.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {

void BlockTranslator::invoke() {
  const Opcode opcode = instruction_->opcode;
  if (opcode == kInvokedynamic)
    return call(linker_.call_site_at(owner_, instruction_->operand), false);
  const Method& method = linker_.method_at(owner_, instruction_->operand);
  if (method.is(kStatic) != (opcode == kInvokestatic))
    throw Unsupported("a call of " + full_name(method) + ", which does not link");
  if (!translate_intrinsic(*this, method))
    call(method, opcode == kInvokevirtual || opcode == kInvokeinterface);
}

void BlockTranslator::call(const Method& method, bool is_virtual, const Method* in_place_of) {
  const Signature signature(method.descriptor);
  std::vector<Operand> arguments = pop(signature.parameters.size() + (method.is(kStatic) ? 0 : 1));
  if (!method.is(kStatic)) arguments[0] = non_null(arguments[0]);
  if (signature.result == Type::kReference || method.is_constructor()) {
    std::for_each(arguments.begin() + (method.is_constructor() ? 1 : 0), arguments.end(),
                  [&](const Operand& argument) { note_escape(argument); });
  }
  std::vector<CallTarget> targets = targets_of(method, is_virtual, in_place_of, arguments);

  // With no target the receiver is null, or the heap has not been walked that far yet.
  bool can_return = targets.empty();
  std::optional<Operand> known;
  for (const CallTarget& target : targets) {
    can_return |= target.callee->can_return;
    const std::optional<Operand> own = target.callee->result;
    if (!known) known = own;
    if (known && own) known->widen(*own);
  }
  if (std::ranges::any_of(targets, &CallTarget::recurs)) {
    guard(emit({Op::kMayRecurse, Type::kInt}),
          trap(Unsupported("recursion of " + full_name(method) + " over " +
                               std::to_string(java::kDeepestRecursion) + " deep",
                           "write it as a loop")));
  }
  const bool locks = std::ranges::any_of(
      targets, [](const CallTarget& target) { return target.callee->method->is(kSynchronized); });
  if (locks) lock(method.is(kStatic) ? class_literal(*method.owner) : arguments[0]);
  Operand result = emit({Op::kCall, method.is_constructor() ? Type::kReference : signature.result,
                         ids(arguments), std::ssize(out_.calls)},
                        known ? known->nodes : NodeSet());
  out_.calls.push_back(std::move(targets));
  if (!can_return) throw Stopped{0};
  if (locks) emit({Op::kUnlock});
  if (method.is_constructor()) return advance_construction(arguments[0], result.value);
  if (known && known->constant) result = number(*known->constant, result.type);
  if (result.type != Type::kVoid) push(result);
}

std::vector<CallTarget> BlockTranslator::targets_of(const Method& method, bool is_virtual,
                                                    const Method* in_place_of,
                                                    const std::vector<Operand>& arguments) {
  // A handle of a final method binds it directly.
  const auto stands_in = [&](const Node* node) {
    return is_substitute(*node->type) && is_in_jdk(*method.owner);
  };
  if (is_virtual || (!method.is(kStatic) && !method.is_constructor() &&
                     std::ranges::any_of(nodes_of(arguments[0]), stands_in)))
    return dispatch(method, arguments);
  Class* made = method.is_constructor() ? nodes_of(arguments[0]).at(0)->type : nullptr;
  const Method& implementation = implementation_of(method, made, false);
  if (method.is(kStatic)) require_initialised(*implementation.owner);
  return {call_target(in_place_of == nullptr ? method : *in_place_of, implementation, arguments)};
}

CallTarget BlockTranslator::call_target(const Method& called, const Method& method,
                                        const std::vector<Operand>& arguments,
                                        const Class* only_for) {
  Activation*& callee = function_.callees[{instruction_->offset, &method, only_for}];
  if (callee == nullptr)
    callee =
        &translator_.callee_for({function_, block_id_, *instruction_, called}, method, arguments);
  const bool recurs = callee->depth <= function_.depth;
  if (recurs) {
    translator_.reenter(*callee, arguments, held());
  } else {
    translator_.translate(*callee, arguments, held());
  }
  return {.callee = callee, .recurs = recurs};
}

/// A class whose method cannot run traps, and does no harm to the others.
std::vector<CallTarget> BlockTranslator::dispatch(const Method& called,
                                                  std::vector<Operand> arguments) {
  struct Choice {
    const Method* method;
    /// A substitute has a copy for each class, so that it can use fields by name.
    const Class* only_for;
    NodeSet receivers{};
    std::set<int> class_ids{};
  };
  std::vector<Choice> choices;
  std::map<TrapId, std::set<int>> failing;
  for (const Node* node : nodes_of(arguments[0])) {
    const std::optional<TrapId> failure = attempt([&] {
      if (node->is_resident()) throw refusal_of(called);
      const Method* method = &implementation_of(called, node->type, true);
      const Class* only_for = method->is(kStatic) ? node->type : nullptr;
      auto choice = std::ranges::find_if(choices, [&](const Choice& one) {
        return one.method == method && one.only_for == only_for;
      });
      if (choice == choices.end()) choice = choices.insert(choice, {method, only_for});
      choice->receivers.insert(node->id);
      choice->class_ids.insert(node->class_id);
    });
    if (failure) failing[*failure].insert(node->class_id);
  }
  std::vector<CallTarget> targets;
  for (const Choice& choice : choices) {
    arguments[0].nodes = choice.receivers;
    const std::optional<TrapId> failure = attempt([&] {
      targets.push_back(call_target(called, *choice.method, arguments, choice.only_for));
      targets.back().class_ids.assign(choice.class_ids.begin(), choice.class_ids.end());
    });
    if (failure) failing[*failure].insert(choice.class_ids.begin(), choice.class_ids.end());
  }
  for (const auto& [trap, class_ids] : failing) {
    if (targets.empty() && trap == failing.rbegin()->first) throw Stopped{trap};
    std::vector<Operand> test{arguments[0]};
    for (const int id : class_ids) test.push_back(number(id));
    guard(apply(Op::kIsZero, Type::kInt, {apply(Op::kHasClass, Type::kInt, test)}), trap);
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
        trap(Unsupported(
            "an argument of " + full_name(method) + " for which its code was not translated",
            "the JVM's code for extreme arguments is not translated, so reduce them first")));
  return true;
}

void BlockTranslator::construct_nothing() {
  const Operand object = pop();
  advance_construction(object, object.value);
}

void BlockTranslator::require_resident_receiver(const Method& method) {
  const std::size_t parameters = Signature(method.descriptor).parameters.size();
  if (method.is(kStatic) || !std::ranges::all_of(nodes_of(peek(parameters)), &Node::is_resident)) {
    throw refusal_of(method);
  }
}

}  // namespace offload::compiler
