#include "compiler/frontend/block_translator.hpp"

#include <algorithm>
#include <array>

#include "compiler/frontend/substitutes.hpp"
#include "compiler/ir/evaluate.hpp"

namespace offload::compiler {
namespace {

// In the order of the opcodes.
constexpr std::array kElementTypes{Type::kInt,       Type::kLong, Type::kFloat, Type::kDouble,
                                   Type::kReference, Type::kByte, Type::kChar,  Type::kShort};

}  // namespace

BlockTranslator::BlockTranslator(Translator& translator, Activation& function, BlockId block,
                                 Frame entry)
    : translator_(translator),
      graph_(translator.graph()),
      linker_(translator.linker()),
      function_(function),
      owner_(*function.method->owner),
      block_id_(block),
      block_(function.code->blocks[block]),
      instruction_(&block_.instructions.front()),
      frame_(std::move(entry)) {}

Fragment BlockTranslator::run() {
  frame_.for_each([&](Operand& operand) {
    operand.value = emit({Op::kParameter, operand.type}, operand.nodes).value;
  });
  frame_.for_each([&](Operand& operand) {
    if (operand.constant) operand.value = number(*operand.constant, operand.type).value;
  });
  const std::optional<TrapId> stop = attempt([&] {
    // Building the exception is left to the JVM too.
    if (block_.doomed) throw Stopped{trap({Trap::Kind::kException, "a throw"})};
    for (const Instruction& instruction : block_.instructions) {
      instruction_ = &instruction;
      translate(instruction);
    }
    if (instruction_->targets.empty() && instruction_->falls_through()) jump_to(0);
  });
  if (stop.value_or(0) != 0)
    emit({.op = Op::kTrap, .immediate = static_cast<std::int64_t>(stop.value_or(0))});
  return std::move(out_);
}

std::optional<TrapId> BlockTranslator::attempt(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Unsupported& construct) {
    return trap(construct);
  } catch (const Unreached& unreached) {
    return trap({.kind = Trap::Kind::kUnreached,
                 .message = "code that no element had reached before",
                 .calls = unreached.calls});
  } catch (const Stopped& stopped) {
    return stopped.trap;
  }
}

void BlockTranslator::translate(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto element_type = [&](Opcode first) {
    return kElementTypes.at(static_cast<std::size_t>(opcode - first));
  };
  if (opcode == kNop) return;
  if (opcode <= kLdc) return constant();
  if (opcode <= kAload) return push(load_local());
  if (opcode <= kSaload) return load_element(element_type(kIaload));
  if (opcode <= kAstore) return store_local(pop());
  if (opcode <= kSastore) return store_element(element_type(kIastore));
  if (opcode <= kSwap) return shuffle();
  if (opcode <= kIinc || instruction.within(kLcmp, kDcmpg)) return arithmetic();
  if (opcode < kLcmp) return convert();
  if (instruction.within(kJsr, kRet))
    throw Unsupported("a subroutine of an old class file", "compile it for Java 7 or later");
  if (opcode <= kReturn || opcode >= kIfnull) return branch();
  if (opcode <= kPutfield) return access_field();
  if (opcode <= kInvokedynamic) return invoke();
  if (opcode == kNew) return new_object();
  if (opcode <= kAnewarray || opcode == kMultianewarray) return new_array();
  if (opcode == kArraylength) return array_length();
  if (instruction.within(kCheckcast, kInstanceof)) return test_type();
  const Operand object = pop();
  if (opcode == kMonitorexit) {
    emit({Op::kUnlock});
  } else {
    lock(non_null(object));
  }
}

void BlockTranslator::push(Operand operand) { frame_.stack.push_back(std::move(operand)); }

Operand& BlockTranslator::peek(std::size_t below_top) {
  if (below_top >= frame_.stack.size()) throw Refusal("an operand stack runs empty");
  return frame_.stack[frame_.stack.size() - 1 - below_top];
}

Operand BlockTranslator::pop() {
  Operand top = std::move(peek());
  frame_.stack.pop_back();
  return top;
}

std::vector<Operand> BlockTranslator::pop(std::size_t count) {
  std::vector<Operand> operands(count);
  while (count > 0) operands[--count] = pop();
  return operands;
}

std::optional<std::int64_t> BlockTranslator::evaluated(const Value& value) const {
  if (!is_whole(value.type)) return std::nullopt;
  if (value.op == Op::kConstant) return value.immediate;
  std::vector<std::int64_t> numbers;
  for (const ValueId id : value.operands) {
    const Value& operand = out_.code[id];
    if (operand.op != Op::kConstant || !is_whole(operand.type)) return std::nullopt;
    numbers.push_back(operand.immediate);
  }
  return evaluate(value.op, value.type, numbers);
}

Operand BlockTranslator::emit(Value value, const NodeSet& nodes) {
  const Type type = value.type = promoted(value.type);
  const std::optional<std::int64_t> constant = evaluated(value);
  if (constant) value = {.type = type, .immediate = *constant};
  value.site = static_cast<SiteId>(instruction_->line);
  if (type == Type::kReference) value.points_to = graph_.intern(nodes);
  out_.code.push_back(std::move(value));
  return {.type = type, .value = out_.code.size() - 1, .nodes = nodes, .constant = constant};
}

Operand BlockTranslator::nothing(Type type) {
  out_.calls.emplace_back();
  return emit({Op::kCall, type, {}, std::ssize(out_.calls) - 1});
}

Operand BlockTranslator::apply(Op op, Type type, const std::vector<Operand>& operands) {
  return emit({op, type, ids(operands)});
}

Operand BlockTranslator::number(std::int64_t value, Type type) {
  return emit({.type = type, .immediate = value});
}

std::vector<ValueId> BlockTranslator::ids(const std::vector<Operand>& operands) {
  std::vector<ValueId> all(operands.size());
  std::ranges::transform(operands, all.begin(), &Operand::value);
  return all;
}

Operand BlockTranslator::load_local() {
  const auto found = frame_.locals.find(instruction_->operand);
  if (found == frame_.locals.end()) throw Refusal("a local is read before it is set");
  Operand value = found->second;
  if (instruction_->ends_life && !function_.is_self(found->first)) frame_.locals.erase(found);
  return value;
}

void BlockTranslator::store_local(Operand value) {
  if (value.role == Operand::Role::kFresh || function_.is_self(instruction_->operand)) {
    throw Unsupported("an object under construction in a local variable",
                      "work out the constructor's arguments before the new");
  }
  note_escape(value);
  value.role = Operand::Role::kPlain;
  if (!instruction_->ends_life) frame_.locals[instruction_->operand] = std::move(value);
}

std::size_t BlockTranslator::values_in(std::size_t slots, std::size_t below_top) {
  std::size_t values = 0;
  for (std::size_t taken = 0; taken < slots; ++values) {
    taken += takes_two_slots(peek(below_top + values).type) ? 2U : 1U;
  }
  return values;
}

void BlockTranslator::shuffle() {
  const Opcode opcode = instruction_->opcode;
  if (opcode == kSwap) return std::swap(peek(0), peek(1));
  if (opcode < kDup) {
    pop(values_in(opcode == kPop ? 1 : 2, 0));
    return;
  }
  const auto form = static_cast<std::size_t>(opcode - kDup);
  const std::size_t copied = values_in(form / 3 + 1, 0);
  const std::size_t skipped = values_in(form % 3, copied);
  const std::vector<Operand> copies(frame_.stack.end() - static_cast<std::ptrdiff_t>(copied),
                                    frame_.stack.end());
  frame_.stack.insert(frame_.stack.end() - static_cast<std::ptrdiff_t>(copied + skipped),
                      copies.begin(), copies.end());
}

void BlockTranslator::guard(const Operand& condition, TrapId trap) {
  if (translator_.traps()[trap].kind != Trap::Kind::kException) translator_.note_own_guard();
  emit({Op::kGuard, Type::kVoid, {condition.value}, static_cast<std::int64_t>(trap)});
}

void BlockTranslator::require(const Operand& condition, std::string construct) {
  if (condition.constant.value_or(0) == 0)
    guard(condition, trap({Trap::Kind::kException, std::move(construct)}));
}

TrapId BlockTranslator::trap(Trap cause) {
  return translator_.trap(function_, instruction_->line, std::move(cause));
}

TrapId BlockTranslator::trap(const Unsupported& construct) {
  return translator_.trap(function_, instruction_->line,
                          {Trap::Kind::kUnsupported, construct.what()}, construct.way_round());
}

void BlockTranslator::lock(const Operand& object) {
  Value start{Op::kLock};
  if (!std::ranges::all_of(nodes_of(object), &Node::is_new)) {
    translator_.note_shared_lock();
    start =
        is_substitute(owner_) ? Value{Op::kAtomic} : Value{Op::kLock, Type::kVoid, {object.value}};
    start.immediate = static_cast<std::int64_t>(trap(
        Unsupported("a synchronized block or method that does more than accumulate",
                    "a kernel can add to a shared number, or take a minimum, maximum, and, or or "
                    "xor with it, if it uses neither the result nor the number in any other way")));
  }
  emit(std::move(start));
}

}  // namespace offload::compiler
