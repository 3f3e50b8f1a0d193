#include "math/machine.hpp"

#include <algorithm>

namespace offload::math {
namespace {

constexpr std::size_t kWordBytes = sizeof(Word);

Word mask_of(std::size_t width) { return java::machine::left(1, 8 * width) - 1; }

/// Its bits, which for a pointer no correct function can depend on.
Value as_number(const Value& value) { return {value.term, Value::kNumber}; }

bool leaves_alone(const Operation& operation, const Term& operand) {
  if (operand.variable) return false;
  if (operation == OFFLOAD_OPERATION(both)) return operand.constant == ~Word{};
  return operand.constant == 0 &&
         (operation == OFFLOAD_OPERATION(plus) || operation == OFFLOAD_OPERATION(either) ||
          operation == OFFLOAD_OPERATION(left) || operation == OFFLOAD_OPERATION(right));
}

}  // namespace

Machine::State Machine::start(std::vector<Step>& steps) {
  State state{};
  state[kRegisters + kRsp] = {{.constant = (kTemporaries - kStackWords - 1) * kWordBytes},
                              Value::kStack};
  for (const Variable argument : Routine::kArguments) state.at(argument).term.variable = argument;
  for (Variable variable = 0; variable < kTemporaries; ++variable) {
    if (const Term& term = state.at(variable).term; !term.variable)
      steps.push_back({variable, OFFLOAD_OPERATION(copy), term});
  }
  return state;
}

bool Machine::merge(State& known, const State& other) {
  const State before = known;
  for (Variable variable = 0; variable < kTemporaries; ++variable) {
    Value& value = known.at(variable);
    if (value.term != other.at(variable).term) value.term = {variable};
    if (value.origin != other.at(variable).origin) value.origin = Value::kUnknown;
  }
  return known != before;
}

Value Machine::emit(Step step) {
  if (next_temporary_ == kMostVariables) throw Untranslated("an instruction of too many steps");
  step.result = next_temporary_++;
  steps_.push_back(step);
  return {{step.result}, Value::kNumber};
}

/// Even a constant is stored, since a later block may have other ways in.
void Machine::assign(Variable variable, const Value& value) {
  if (value.term.variable != variable)
    steps_.push_back({variable, OFFLOAD_OPERATION(copy), value.term});
  state_.at(variable) = {value.term.variable ? Term{variable} : value.term, value.origin};
}

Value Machine::apply(Operation operation, const Value& a, const Value& b) {
  if (a.origin != Value::kNumber || b.origin != Value::kNumber)
    throw Untranslated("arithmetic on what is not a number");
  if (!a.term.variable && !b.term.variable)
    return operation.apply(a.term.constant, b.term.constant);
  if (operation == OFFLOAD_OPERATION(differ) && a == b) return 0;
  if (leaves_alone(operation, b.term)) return a;
  return emit({0, operation, a.term, b.term});
}

Value Machine::sum(const Value& a, const Value& b) {
  const bool one_is_number = a.origin == Value::kNumber || b.origin == Value::kNumber;
  return {apply(OFFLOAD_OPERATION(plus), as_number(a), as_number(b)).term,
          one_is_number ? std::max(a.origin, b.origin) : Value::kUnknown};
}

Value Machine::difference(const Value& a, const Value& b) {
  const Term term = apply(OFFLOAD_OPERATION(minus), as_number(a), as_number(b)).term;
  if (b.origin == Value::kNumber) return {term, a.origin};
  const bool alike = a.origin == b.origin && a.origin != Value::kUnknown;
  return {term, alike ? Value::kNumber : Value::kUnknown};
}

Value Machine::truncated(const Value& value, std::size_t width) {
  return width == kWordBytes ? value : apply(OFFLOAD_OPERATION(both), value, mask_of(width));
}

Value Machine::with_part(const Value& whole, std::size_t offset, std::size_t width,
                         const Value& part) {
  if (width == kWordBytes) return part;
  const Value rest =
      apply(OFFLOAD_OPERATION(both), as_number(whole), ~(mask_of(width) << 8 * offset));
  return apply(OFFLOAD_OPERATION(either),
               apply(OFFLOAD_OPERATION(left), truncated(part, width), 8 * offset), rest);
}

Value Machine::constant(Word number) const {
  return memory_.from(number).empty() ? Value(number) : Value({}, number);
}

Variable Machine::register_variable(unsigned number, std::size_t width) const {
  if (width == 1 && number >= kRsp && !instruction_.has_rex)
    throw Untranslated("the second byte of a register");
  return static_cast<Variable>(kRegisters + number);
}

Value Machine::get(unsigned number, std::size_t width) {
  return truncated(state_.at(register_variable(number, width)), width);
}

void Machine::set(unsigned number, const Value& value, std::size_t width) {
  const Variable variable = register_variable(number, width);
  // Only a write of four bytes clears the rest.
  assign(variable,
         width == 4 ? truncated(value, 4) : with_part(state_.at(variable), 0, width, value));
}

Vector Machine::vector(unsigned number) const {
  return {state_.at(2UL * number), state_.at(2UL * number + 1)};
}

void Machine::set_vector(unsigned number, const Vector& value) {
  const auto low = static_cast<Variable>(2 * number);
  Value high = value[1];
  if (high.term.variable == low) high.term = emit({0, OFFLOAD_OPERATION(copy), high.term}).term;
  assign(low, value[0]);
  assign(low + 1, high);
}

Value Machine::flag(Flag which) const { return state_.at(kFlags + static_cast<Variable>(which)); }

void Machine::set_flag(Flag which, const Value& value) {
  assign(kFlags + static_cast<Variable>(which), value);
}

Variable Machine::stack_word(const Value& pointer, std::size_t width) {
  const Word offset = pointer.term.constant;
  if (pointer.origin != Value::kStack || pointer.term.variable || offset % width != 0 ||
      offset / kWordBytes >= kTemporaries - kStackWords) {
    throw Untranslated("an access to memory that is neither a constant nor a local variable");
  }
  return static_cast<Variable>(kStackWords + offset / kWordBytes);
}

Value Machine::load(const Value& pointer, std::size_t width) {
  // Only the stack protector reads there, and any value suits it.
  if (instruction_.thread_local_memory && pointer == Value(0x28)) return 0;
  if (pointer.origin <= Value::kUnknown) {
    const Value& word = state_.at(stack_word(pointer, width));
    if (width == kWordBytes) return word;
    const Word shift = pointer.term.constant % kWordBytes * 8;
    return truncated(apply(OFFLOAD_OPERATION(right), as_number(word), shift), width);
  }
  if (!pointer.term.variable) return memory_.read(pointer.origin + pointer.term.constant, width);
  const auto known = std::ranges::find_if(tables_, [&](const Table& table) {
    return table.origin == pointer.origin && table.width == width;
  });
  const auto index = static_cast<std::size_t>(known - tables_.begin());
  if (known == tables_.end()) tables_.push_back({pointer.origin, width});
  return emit({0, OFFLOAD_OPERATION(copy), pointer.term, {}, index});
}

void Machine::store(const Value& pointer, std::size_t width, const Value& value) {
  const Variable word = stack_word(pointer, width);
  assign(word, with_part(state_.at(word), pointer.term.constant % kWordBytes, width, value));
}

void Machine::push(const Value& value) {
  const Value top = difference(get(kRsp), kWordBytes);
  store(top, kWordBytes, value);
  set(kRsp, top);
}

Value Machine::pop() {
  const Value value = load(get(kRsp), kWordBytes);
  set(kRsp, sum(get(kRsp), kWordBytes));
  return value;
}

Value Machine::address() {
  if (!instruction_.address) throw Untranslated("an instruction that lacks its address");
  const auto& [base, index, scale, displacement, relative] = *instruction_.address;
  Value total(static_cast<Word>(displacement));
  if (relative) return {{}, end_ + total.term.constant};
  if (base) total = sum(get(*base), total);
  if (!index) return total;
  return sum(total, scale == 0 ? get(*index) : apply(OFFLOAD_OPERATION(left), get(*index), scale));
}

Value Machine::get_rm(std::size_t width) {
  return instruction_.address ? load(address(), width) : get(instruction_.rm, width);
}

void Machine::set_rm(const Value& value, std::size_t width) {
  if (instruction_.address) return store(address(), width, value);
  set(instruction_.rm, value, width);
}

}  // namespace offload::math
