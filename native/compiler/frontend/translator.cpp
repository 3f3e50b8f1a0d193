#include "compiler/frontend/translator.hpp"

#include <algorithm>
#include <ranges>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/escapes.hpp"
#include "compiler/frontend/reasons.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

// A method that calls itself on other classes or functions, as in `f.andThen(g).andThen(h)` or a
// small tree of expressions, is unrolled this deep, until such copies have taken this many
// instructions.
constexpr int kMostCopies = 16;
constexpr std::size_t kMostUnrolledInstructions = 2000;
// Each copy brings all that it calls.
constexpr std::size_t kMostInstructionsToUnrollIn = 10'000;

bool is_function(const Node& node) {
  return node.type->name().find("$$Lambda") != std::string::npos;
}

}  // namespace

Translator::Translator(ObjectGraph& graph, ColdCode cold)
    : graph_(graph),
      cold_(std::move(cold)),
      traps_{{Trap::Kind::kException, "no trap"},
             {Trap::Kind::kException, "an array index out of bounds"},
             {Trap::Kind::kArenaFull, "temporary objects that take too much memory"},
             {Trap::Kind::kUnsupported, "an inner loop whose counter or index may overflow"},
             {Trap::Kind::kUnsupported, "a loop that had not ended after 2^24 iterations"},
             {Trap::Kind::kArenaFull, "new objects that take too much memory"},
             {Trap::Kind::kUnsupported, "a load of a reference that another element has stored"}} {}

Activation& Translator::add_entry(const Method& method) {
  if (method.is(kNative | kAbstract | kSynchronized)) throw refusal_of(method);
  return activate({.method = &method, .code = &linker_.code(method), .called = &method});
}

void Translator::settle(const std::function<void()>& translate_entries) {
  do {
    contents_grew_ = false;
    ++round_;
    translate_entries();
    contents_grew_ |= spread_escapes(graph_);
  } while (contents_grew_);
}

Activation* Translator::repeated_by(const Call& call, const Method& method,
                                    const std::vector<Operand>& arguments) {
  const auto differs = [&](const Activation& above, std::size_t index) {
    const std::vector<Node*> nodes = graph_.nodes_in(arguments[index].nodes);
    const bool is_receiver =
        index == 0 && !method.is(kStatic) && instructions_ < kMostInstructionsToUnrollIn;
    const auto is_like = [&](const Node* earlier) {
      return std::ranges::any_of(nodes, [&](const Node* node) {
        const bool is_told_apart = is_function(*node) || is_substitute(*method.owner) ||
                                   (is_receiver && node->is_shared());
        return is_told_apart ? node == earlier : node->type == earlier->type;
      });
    };
    return !nodes.empty() && std::ranges::none_of(graph_.nodes_in(above.arguments[index]), is_like);
  };
  Activation* nearest = nullptr;
  int copies = 0;
  for (Activation* above = &call.caller; above != nullptr; above = above->caller) {
    if (above->method != &method) continue;
    if (std::ranges::none_of(std::views::iota(std::size_t{0}, arguments.size()),
                             [&](std::size_t index) { return differs(*above, index); }))
      return above;
    if (copies++ == 0) nearest = above;
  }
  if (copies > 0 && !is_substitute(*method.owner))
    unrolled_instructions_ += nearest->code->instruction_count;
  const bool unrolls =
      copies < kMostCopies &&
      (is_substitute(*method.owner) || unrolled_instructions_ <= kMostUnrolledInstructions);
  return unrolls ? nullptr : nearest;
}

Activation& Translator::callee_for(const Call& call, const Method& method,
                                   const std::vector<Operand>& arguments) {
  if (method.is(kNative | kAbstract)) throw refusal_of(method);
  if (Activation* running = repeated_by(call, method, arguments)) return *running;
  if (call.caller.depth == kDeepestCall) {
    throw Unsupported("calls nested over " + std::to_string(kDeepestCall) + " deep",
                      "call the inner methods more directly");
  }
  Activation callee{.method = &method,
                    .code = &linker_.code(method),
                    .called = &call.called,
                    .caller = &call.caller,
                    .call_offset = call.instruction.offset,
                    .call_line = call.instruction.line,
                    .depth = call.caller.depth + 1};
  cold_.charge(callee, call.block);
  const bool is_cold_call = callee.cold_call == &callee;
  Activation& added = activate(std::move(callee));
  if (is_cold_call) added.cold_call = &added;
  return added;
}

Activation& Translator::activate(Activation function) {
  const ControlFlow& code = *function.code;
  instructions_ += code.instruction_count;
  if (instructions_ > kMostInstructions) {
    const Activation* entry = library_entry(function);
    throw TooMuchCode(
        "the method tree has over " + std::to_string(kMostInstructions) +
        " instructions; it passes that at " +
        full_name(entry == nullptr ? *function.method : *entry->called) +
        "; make large library calls, such as those of regular expressions, outside the stream");
  }
  live_values_ += code.live_values;
  limit_live_values(live_values_);
  has_handlers_ |= code.has_handlers;
  function.fragments.resize(code.blocks.size());
  function.entries.resize(code.blocks.size());
  return activations_.emplace_back(std::move(function));
}

bool Translator::pass_arguments(Activation& function, const std::vector<Operand>& arguments,
                                const NodeSet& held) {
  Frame frame;
  int slot = 0;
  function.arguments.resize(arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Operand& argument = arguments[index];
    frame.locals[slot] = {
        .type = argument.type,
        .value = index,
        .nodes = argument.nodes,
        .role = function.is_self(slot) ? Operand::Role::kSelf : Operand::Role::kPlain,
        .constant = argument.constant};
    function.arguments[index].insert(argument.nodes);
    slot += takes_two_slots(argument.type) ? 2 : 1;
  }
  function.live_arguments = function.flow_to(0, std::move(frame)).arguments;
  return function.held.insert(held);
}

void Translator::reenter(Activation& function, const std::vector<Operand>& arguments,
                         const NodeSet& held) {
  function.is_recursive = true;
  contents_grew_ |= pass_arguments(function, arguments, held);
}

void Translator::translate(Activation& function, const std::vector<Operand>& arguments,
                           const NodeSet& held) {
  const bool holds_more = pass_arguments(function, arguments, held);
  if (std::exchange(function.round, round_) != round_ || holds_more) {
    for (BlockId block = 0; block < function.entries.size(); ++block) {
      if (function.entries[block]) function.pending.insert(block);
    }
  }
  if (function.pending.empty()) return;
  std::optional<Operand> result = function.result;
  const bool could_return = function.can_return;
  while (!function.pending.empty()) {
    const BlockId block = function.pending.extract(function.pending.begin()).value();
    if (const std::optional<Frame>& entry = function.entries[block]) {
      function.fragments[block] = BlockTranslator(*this, function, block, *entry).run();
    }
  }
  function.find_reachable();
  // Its own calls of it have gone by what was known before.
  if (function.is_recursive) {
    contents_grew_ |= could_return != function.can_return ||
                      (function.result && (!result || result->widen(*function.result)));
  }
}

TrapId Translator::trap(const Activation& function, int line, Trap cause,
                        const std::string& way_round) {
  const Activation* entry = library_entry(function);
  const Line users = entry == nullptr ? Line() : Line(entry->caller->method, entry->call_offset);
  const auto [known, added] =
      trap_ids_.try_emplace({{function.method, line}, users, cause.message}, traps_.size());
  if (added) {
    cause.message = explain(function, line, cause, way_round);
    traps_.push_back(std::move(cause));
  } else {
    traps_[known->second].calls.merge(cause.calls);
  }
  return known->second;
}

std::size_t Translator::routine(const Method& method) {
  const auto known = routine_numbers_.find(&method);
  if (known != routine_numbers_.end()) return known->second;
  const MachineCode* code = method.owner->machine_code(method);
  if (code == nullptr) return routine_numbers_[&method] = kNone;
  routines_.push_back(code);
  return routine_numbers_[&method] = routines_.size() - 1;
}

void Translator::note_escapes(const NodeSet& nodes) { contents_grew_ |= let_escape(graph_, nodes); }

void Translator::add_contents(Place& place, const NodeSet& nodes) {
  contents_grew_ |= place.contents.insert(nodes);
}

}  // namespace offload::compiler
