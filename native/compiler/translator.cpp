#include "compiler/translator.hpp"

#include <algorithm>

#include "compiler/block_translator.hpp"
#include "compiler/intrinsics.hpp"

namespace offload::compiler {
namespace {

/// Returns whether `known` has changed.
bool widen(NodeSet& known, const NodeSet& more) {
  const NodeSet before = known;
  return (known |= more) != before;
}

bool merge(Frame& known, const Frame& other) {
  bool changed = std::erase_if(known.locals, [&](const auto& local) {
                   const auto twin = other.locals.find(local.first);
                   return twin == other.locals.end() || twin->second.type != local.second.type;
                 }) > 0;
  for (auto& [slot, local] : known.locals)
    changed |= widen(local.nodes, other.locals.at(slot).nodes);

  const auto alike = [](const Operand& one, const Operand& twin) {
    return one.kind == twin.kind && one.type == twin.type && one.number == twin.number;
  };
  if (!std::ranges::equal(known.stack, other.stack, alike)) {
    throw Refusal("an expression chooses between an object under construction and another");
  }
  for (std::size_t depth = 0; depth < known.stack.size(); ++depth) {
    changed |= widen(known.stack[depth].nodes, other.stack[depth].nodes);
  }
  return changed;
}

/// A block may stop leading anywhere once more is known of its operands.
void find_reachable(Function& function) {
  for (Function::Block& block : function.blocks) block.reachable = false;
  function.can_return = false;
  for (std::vector<BlockId> pending{0}; !pending.empty();) {
    Function::Block& block = function.blocks[pending.back()];
    pending.pop_back();
    if (std::exchange(block.reachable, true)) continue;
    function.can_return |= std::holds_alternative<op::Return>(block.statements.back().op);
    pending.insert(pending.end(), block.successors.begin(), block.successors.end());
  }
}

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

void Activation::flow_to(BlockId block, const Frame& frame) {
  std::optional<Frame>& entry = entries[block];
  if (!entry) {
    entry = frame;
  } else if (!merge(*entry, frame)) {
    return;
  }
  pending.insert(block);
}

Translator::Translator(ObjectGraph& graph)
    : graph_(graph),
      traps_{{Trap::Kind::kException, "no trap"},
             {Trap::Kind::kException, "an array index out of bounds"},
             {Trap::Kind::kArenaFull, "temporary objects that take too much memory"},
             {Trap::Kind::kUnsupported, "an inner loop whose counter or index may overflow"},
             {Trap::Kind::kUnsupported, "a loop that had not ended after 2^24 turns"}} {}

Function& Translator::add_entry(const Method& method, const Node& receiver) {
  std::vector<Operand> arguments{{.type = Type::kReference, .nodes = only(receiver.id)}};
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
  const bool loops =
      std::ranges::any_of(code.blocks, [](const auto& block) { return block.loops > 0; });
  if (nesting > 0 &&
      (depth > kDeepestCall || recursive_instructions_ > kMostRecursiveInstructions ||
       (loops && nesting >= kDeepestRecursionInLoops))) {
    throw Unsupported("recursion of " + full_name(method) + " deeper than was unrolled");
  }
  const bool recursive = nesting > 0 || (caller != nullptr && caller->recursive);
  if (recursive) recursive_instructions_ += code.instruction_count;
  instructions_ += code.instruction_count;
  if (instructions_ > kMostInstructions) {
    throw Refusal("the method tree has over " + std::to_string(kMostInstructions) +
                  " instructions; it passes that at " + full_name(method));
  }
  has_handlers_ |= code.has_handlers;

  Activation& function = activations_.emplace_back();
  function.method = &method;
  function.code = &code;
  function.result.type = promoted(Signature(method.descriptor).result);
  function.blocks.resize(code.blocks.size());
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
  function.parameters.resize(arguments.size());
  int slot = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const bool self = index == 0 && function.method->is_constructor();
    Operand& parameter = function.parameters[index];
    parameter = {.kind = self ? Operand::Kind::kSelf : Operand::Kind::kLocal,
                 .type = arguments[index].type,
                 .number = slot,
                 .nodes = parameter.nodes | arguments[index].nodes};
    frame.locals[slot] = parameter;
    slot += takes_two_slots(parameter.type) ? 2 : 1;
  }
  function.flow_to(0, frame);

  const bool holds_more = widen(function.held, held);
  if (std::exchange(function.round, round_) != round_ || holds_more) {
    for (BlockId block = 0; block < function.entries.size(); ++block) {
      if (function.entries[block]) function.pending.insert(block);
    }
  }
  while (!function.pending.empty()) {
    const BlockId block = function.pending.extract(function.pending.begin()).value();
    if (const std::optional<Frame>& entry = function.entries[block]) {
      function.blocks[block] = BlockTranslator(*this, function, block, *entry).run();
    }
  }
  find_reachable(function);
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

const MachineCode* Translator::machine_code(const Method& method) {
  const std::string name = full_name(method);
  const auto known = machine_code_.find(name);
  if (known != machine_code_.end()) return known->second;
  return machine_code_[name] = method.owner->machine_code(method);
}

std::string Translator::machine_source() const {
  std::string source;
  for (const auto& [name, code] : machine_code_) {
    if (code != nullptr) source += code->source + "\n";
  }
  return source;
}

void Translator::add_contents(Place& place, const NodeSet& nodes) {
  contents_grew_ |= widen(place.contents, nodes);
}

}  // namespace offload::compiler
