#include "compiler/frontend/translator.hpp"

#include <algorithm>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/intrinsics.hpp"

namespace offload::compiler {
namespace {

/// Inside the JDK, it also names the user's line that led there.
std::string locate(const Activation& function, int line) {
  std::string text = location(*function.method, line);
  for (const Activation* callee = &function;
       is_in_jdk(*callee->method->owner) && callee->caller != nullptr; callee = callee->caller) {
    if (!is_in_jdk(*callee->caller->method->owner)) {
      text += ", called from " + location(*callee->caller->method, callee->call_line);
    }
  }
  return text;
}

}  // namespace

Translator::Translator(ObjectGraph& graph)
    : graph_(graph),
      traps_{{Trap::Kind::kException, "no trap"},
             {Trap::Kind::kException, "an array index out of bounds"},
             {Trap::Kind::kArenaFull, "temporary objects that take too much memory"},
             {Trap::Kind::kUnsupported, "an inner loop whose counter or index may overflow"},
             {Trap::Kind::kUnsupported, "a loop that had not ended after 2^24 iterations"}} {}

Activation& Translator::add_entry(const Method& method, const Node& receiver) {
  std::vector<Operand> arguments{{.type = Type::kReference, .nodes = {receiver.id}}};
  for (const Type type : Signature(method.descriptor).parameters)
    arguments.push_back({.type = type});
  return *entries_.emplace_back(&activate(method, nullptr, 0, 0), std::move(arguments)).first;
}

void Translator::settle() {
  do {
    contents_grew_ = false;
    ++round_;
    for (const auto& [function, arguments] : entries_) translate(*function, arguments, {});
  } while (contents_grew_);
}

Activation& Translator::activate(const Method& method, Activation* caller, int line, int nesting) {
  if (method.is(kNative | kAbstract | kSynchronized)) {
    throw Unsupported(std::string("a call of the ") +
                      (method.is(kNative)     ? "native"
                       : method.is(kAbstract) ? "abstract"
                                              : "synchronized") +
                      " method " + full_name(method));
  }
  const int depth = caller == nullptr ? 0 : caller->depth + 1;
  if (depth > kDeepestCall && nesting == 0) {
    throw Unsupported("calls nested over " + std::to_string(kDeepestCall) + " deep");
  }
  const ControlFlow& code = linker_.code(method);
  if (nesting > 0 &&
      (depth > kDeepestCall || recursive_instructions_ > kMostRecursiveInstructions ||
       (code.has_loops && nesting >= kDeepestRecursionInLoops))) {
    throw Unsupported("recursion of " + full_name(method) + " deeper than was unrolled");
  }
  const bool recursive = nesting > 0 || (caller != nullptr && caller->recursive);
  if (recursive) recursive_instructions_ += code.instruction_count;
  instructions_ += code.instruction_count;
  if (instructions_ > kMostInstructions) {
    throw Refusal("the method tree has over " + std::to_string(kMostInstructions) +
                  " instructions; it passes that at " + full_name(method));
  }
  live_values_ += code.live_values;
  limit_live_values(live_values_);
  has_handlers_ |= code.has_handlers;

  Activation& function = activations_.emplace_back();
  function.method = &method;
  function.code = &code;
  function.fragments.resize(code.blocks.size());
  function.entries.resize(code.blocks.size());
  function.caller = caller;
  function.call_line = line;
  function.depth = depth;
  function.recursive = recursive;
  return function;
}

void Translator::translate(Activation& function, const std::vector<Operand>& arguments,
                           const NodeSet& held) {
  Frame frame;
  int slot = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Operand& argument = arguments[index];
    frame.locals[slot] = {argument.type, index, argument.nodes,
                          function.is_self(slot) ? Operand::Role::kSelf : Operand::Role::kPlain};
    slot += takes_two_slots(argument.type) ? 2 : 1;
  }
  if (!arguments.empty()) function.receivers.insert(arguments[0].nodes);
  function.live_arguments = function.flow_to(0, std::move(frame)).arguments;

  const bool holds_more = function.held.insert(held);
  if (std::exchange(function.round, round_) != round_ || holds_more) {
    for (BlockId block = 0; block < function.entries.size(); ++block) {
      if (function.entries[block]) function.pending.insert(block);
    }
  }
  if (function.pending.empty()) return;
  while (!function.pending.empty()) {
    const BlockId block = function.pending.extract(function.pending.begin()).value();
    if (const std::optional<Frame>& entry = function.entries[block]) {
      function.fragments[block] = BlockTranslator(*this, function, block, *entry).run();
    }
  }
  function.find_reachable();
}

TrapId Translator::trap(const Activation& function, int line, Trap cause) {
  const auto [entry, added] = trap_ids_.try_emplace({function.method, line, cause.message});
  if (added) {
    entry->second = traps_.size();
    cause.message += " at " + locate(function, line);
    traps_.push_back(std::move(cause));
  }
  return entry->second;
}

std::size_t Translator::routine(const Method& method) {
  const auto known = routine_numbers_.find(&method);
  if (known != routine_numbers_.end()) return known->second;
  const MachineCode* code = method.owner->machine_code(method);
  if (code == nullptr) return routine_numbers_[&method] = kNone;
  routines_.push_back(code);
  return routine_numbers_[&method] = routines_.size() - 1;
}

void Translator::add_contents(Place& place, const NodeSet& nodes) {
  contents_grew_ |= place.contents.insert(nodes);
}

}  // namespace offload::compiler
