#include "compiler/block_translator.hpp"

#include <algorithm>
#include <array>

namespace offload::compiler {
namespace {

using Kind = Operand::Kind;

// Deeper expressions are hard to read.
constexpr int kDeepestExpression = 4;

// In the order of the opcodes.
constexpr std::array kElementTypes{Type::kInt,       Type::kLong, Type::kFloat, Type::kDouble,
                                   Type::kReference, Type::kByte, Type::kChar,  Type::kShort};
constexpr std::array<std::string_view, 6> kRelations{"==", "!=", "<", ">=", ">", "<="};

int depth_of(const Operand& operand) {
  int deepest = 0;
  for (const Operand& argument : operand.arguments)
    deepest = std::max(deepest, depth_of(argument) + 1);
  return deepest;
}

bool mentions(const Operand& operand, const Operand& variable) {
  return (operand.kind == variable.kind && operand.number == variable.number) ||
         std::ranges::any_of(operand.arguments,
                             [&](const Operand& argument) { return mentions(argument, variable); });
}

/// Joins `lcmp; iflt` and the like into one comparison. Only `==` and `!=` are each other's
/// opposites where there are NaNs, so a test that NaN passes becomes the opposite one, failed.
void compare_directly(op::Branch& branch, std::size_t relation) {
  const std::string_view function = branch.left.function;
  if (!function.starts_with("compare")) return;
  const bool wants_less = branch.relation.starts_with('<');
  const bool wants_more = branch.relation.starts_with('>');
  if ((function == "compare_nan_less" && wants_less) ||
      (function == "compare_nan_greater" && wants_more)) {
    branch.relation = kRelations.at(relation ^ 1U);
    std::swap(branch.if_true, branch.if_false);
  }
  const std::vector<Operand> sides = std::move(branch.left.arguments);
  branch.left = sides[0];
  branch.right = sides[1];
}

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

Function::Block BlockTranslator::run() {
  try {
    if (block_.doomed) {
      // Building the exception is left to the JVM too.
      throw Stopped{trap({Trap::Kind::kException, "a throw"})};
    }
    for (const Instruction& instruction : block_.instructions) {
      instruction_ = &instruction;
      translate(instruction);
    }
    if (instruction_->targets.empty() && instruction_->falls_through()) {
      leave(0);
      emit(op::Jump{block_.successors.front()});
    }
  } catch (const Unsupported& construct) {
    emit(op::Stop{trap({Trap::Kind::kUnsupported, construct.what()})});
  } catch (const Stopped& stopped) {
    emit(op::Stop{stopped.trap});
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
  if (opcode <= kAload) return push(local(instruction.operand));
  if (opcode <= kSaload) return load_element(element_type(kIaload));
  if (opcode <= kAstore) return store_local(instruction.operand, pop());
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
  if (opcode == kArraylength) return push(Operand::apply("length", Type::kInt, {non_null(pop())}));
  if (instruction.within(kCheckcast, kInstanceof)) return test_type();
  throw Unsupported("a synchronized block");
}

void BlockTranslator::push(Operand operand) {
  if (depth_of(operand) >= kDeepestExpression) capture(operand);
  frame_.stack.push_back(std::move(operand));
}

Operand& BlockTranslator::peek(std::size_t below_top) {
  if (below_top >= frame_.stack.size()) throw Refusal("an operand stack runs empty");
  return frame_.stack[frame_.stack.size() - 1 - below_top];
}

Operand BlockTranslator::pop() {
  Operand top = std::move(peek());
  frame_.stack.pop_back();
  if (top.nodes.count() > 1) {
    for (Node* node : graph_.nodes_in(top.nodes)) node->company |= top.nodes;
  }
  return top;
}

std::vector<Operand> BlockTranslator::pop(std::size_t count) {
  std::vector<Operand> operands(count);
  while (count > 0) operands[--count] = pop();
  return operands;
}

Operand BlockTranslator::temporary(Type type, const NodeSet& nodes) {
  return {
      .kind = Kind::kTemporary, .type = promoted(type), .number = ++temporaries_, .nodes = nodes};
}

void BlockTranslator::capture(Operand& operand) {
  const Operand copy = temporary(operand.type, operand.nodes);
  emit(op::Assign{copy, std::exchange(operand, copy)});
}

void BlockTranslator::assign(const Operand& variable, const Operand& value) {
  for (Operand& waiting : frame_.stack) {
    if (mentions(waiting, variable)) capture(waiting);
  }
  emit(op::Assign{variable, value});
}

Operand& BlockTranslator::local(int slot) {
  const auto found = frame_.locals.find(slot);
  if (found == frame_.locals.end()) throw Refusal("a local is read before it is set");
  return found->second;
}

void BlockTranslator::store_local(int slot, const Operand& value) {
  if (value.kind == Kind::kFresh || (slot == 0 && function_.method->is_constructor())) {
    throw Unsupported("an object under construction in a local variable");
  }
  note_escape(value);
  const Operand variable{
      .kind = Kind::kLocal, .type = value.type, .number = slot, .nodes = value.nodes};
  assign(variable, value);
  frame_.locals[slot] = variable;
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
  std::vector<Operand> copies;
  for (std::size_t below_top = copied; below_top-- > 0;) {
    if (peek(below_top).kind == Kind::kApply) capture(peek(below_top));
    copies.push_back(peek(below_top));
  }
  frame_.stack.insert(frame_.stack.end() - static_cast<std::ptrdiff_t>(copied + skipped),
                      copies.begin(), copies.end());
}

std::vector<Operand> BlockTranslator::leave(std::size_t kept) {
  for (std::size_t depth = 0; depth + kept < frame_.stack.size(); ++depth) {
    const Operand value = frame_.stack[depth];
    const Operand variable{.kind = Kind::kStack,
                           .type = value.type,
                           .number = static_cast<std::int64_t>(depth),
                           .nodes = value.nodes};
    if (value.kind == Kind::kFresh || value.kind == Kind::kSelf ||
        (value.kind == Kind::kStack && value.number == variable.number)) {
      continue;
    }
    frame_.stack[depth] = {};
    assign(variable, value);
    frame_.stack[depth] = variable;
  }
  std::vector<Operand> top = pop(kept);
  out_.successors = block_.successors;
  for (const BlockId next : block_.successors) function_.flow_to(next, frame_);
  return top;
}

void BlockTranslator::branch() {
  const Opcode opcode = instruction_->opcode;
  const std::vector<BlockId>& next = block_.successors;
  if (instruction_->returns()) {
    const Operand value = opcode == kReturn ? Operand() : pop();
    function_.result.nodes |= value.nodes;
    return emit(op::Return{value});
  }
  if (opcode == kGoto) {
    leave(0);
    return emit(op::Jump{next[0]});
  }
  if (opcode == kLookupswitch) return emit(op::Switch{leave(1)[0], instruction_->keys, next});

  const Operand zero = Operand::constant(Type::kInt, 0);
  if (opcode >= kIfnull) {
    const Operand is_set = Operand::apply("is_set", Type::kInt, leave(1));
    return emit(op::Branch{is_set, opcode == kIfnull ? "==" : "!=", zero, next[0], next[1]});
  }
  if (opcode >= kIfAcmpeq) {
    for (Node* node : nodes_of(peek(0))) node->needs_address = true;
    for (Node* node : nodes_of(peek(1))) node->needs_address = true;
    graph_.compares_references = true;
    const Operand same = Operand::apply("is_same", Type::kInt, leave(2));
    return emit(op::Branch{same, opcode == kIfAcmpeq ? "!=" : "==", zero, next[0], next[1]});
  }
  const bool with_zero = opcode < kIfIcmpeq;
  const std::vector<Operand> sides = leave(with_zero ? 1 : 2);
  const std::size_t relation = static_cast<std::size_t>(opcode - kIfeq) % kRelations.size();
  op::Branch test{sides[0], kRelations.at(relation), with_zero ? zero : sides[1], next[0], next[1]};
  if (with_zero) compare_directly(test, relation);
  emit(std::move(test));
}

void BlockTranslator::require(Operand condition, std::string construct) {
  emit(op::Require{std::move(condition), trap({Trap::Kind::kException, std::move(construct)})});
}

TrapId BlockTranslator::trap(Trap cause) {
  return translator_.trap(function_, instruction_->line, std::move(cause));
}

}  // namespace offload::compiler
