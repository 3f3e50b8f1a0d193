#include "compiler/frontend/block_translator.hpp"

#include <algorithm>
#include <array>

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
      block_(function.code->blocks[block]),
      instruction_(&block_.instructions.front()),
      frame_(std::move(entry)) {}

Fragment BlockTranslator::run() {
  frame_.for_each([&](Operand& operand) {
    operand.value = emit({Op::kParameter, operand.type}, operand.nodes).value;
  });
  const auto stop = [&](TrapId trap) {
    if (trap != 0) emit({.op = Op::kTrap, .immediate = static_cast<std::int64_t>(trap)});
  };
  try {
    if (block_.doomed) {
      // Building the exception is left to the JVM too.
      throw Stopped{trap({Trap::Kind::kException, "a throw"})};
    }
    for (const Instruction& instruction : block_.instructions) {
      instruction_ = &instruction;
      translate(instruction);
    }
    if (instruction_->targets.empty() && instruction_->falls_through()) leave({Op::kJump});
  } catch (const Unsupported& construct) {
    stop(trap({Trap::Kind::kUnsupported, construct.what()}));
  } catch (const Stopped& stopped) {
    stop(stopped.trap);
  }
  return std::move(out_);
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
  if (instruction.within(kJsr, kRet)) throw Unsupported("a subroutine of an old class file");
  if (opcode <= kReturn || opcode >= kIfnull) return branch();
  if (opcode <= kPutfield) return access_field();
  if (opcode <= kInvokedynamic) return invoke();
  if (opcode == kNew) return new_object();
  if (opcode <= kAnewarray || opcode == kMultianewarray) return new_array();
  if (opcode == kArraylength) return array_length();
  if (instruction.within(kCheckcast, kInstanceof)) return test_type();
  throw Unsupported("a synchronized block");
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

Operand BlockTranslator::emit(Value value, const NodeSet& nodes) {
  value.type = promoted(value.type);
  value.site = static_cast<SiteId>(instruction_->line);
  if (value.type == Type::kReference) value.points_to = graph_.intern(nodes);
  const Type type = out_.code.emplace_back(std::move(value)).type;
  return {type, out_.code.size() - 1, nodes};
}

Operand BlockTranslator::apply(Op op, Type type, const std::vector<Operand>& operands) {
  return emit({op, type, ids(operands)});
}

Operand BlockTranslator::number(std::int64_t value) {
  return emit({.type = Type::kInt, .immediate = value});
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
    throw Unsupported("an object under construction in a local variable");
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

void BlockTranslator::guard(const Operand& condition, Trap cause) {
  emit({Op::kGuard,
        Type::kVoid,
        {condition.value},
        static_cast<std::int64_t>(trap(std::move(cause)))});
}

void BlockTranslator::require(const Operand& condition, std::string construct) {
  guard(condition, {Trap::Kind::kException, std::move(construct)});
}

TrapId BlockTranslator::trap(Trap cause) {
  return translator_.trap(function_, instruction_->line, std::move(cause));
}

}  // namespace offload::compiler
