#include "lookahead/code.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace offload::lookahead {
namespace {

using enum compiler::Opcode;

/// In the order of the opcodes that differ only in type.
constexpr std::array kTypeOrder{Type::kInt,       Type::kLong, Type::kFloat, Type::kDouble,
                                Type::kReference, Type::kByte, Type::kChar,  Type::kShort};

struct Run {
  int first;
  int last;
  Action action;
  bool differs_in_type = false;
};

constexpr auto kRuns = std::to_array<Run>({
    {kNop, kNop, Action::kNothing},
    {kAconstNull, kBipush, Action::kPush},
    {kIload, kAload, Action::kLoad, true},
    {kIaload, kSaload, Action::kGetElement, true},
    {kIstore, kAstore, Action::kStore, true},
    {kIastore, kSastore, Action::kSetElement, true},
    {kPop, kSwap, Action::kShuffle},
    {kIinc, kIinc, Action::kIncrement},
    {kIadd, kDcmpg, Action::kCompute},
    {kIfeq, kIfAcmpeq - 1, Action::kCompareInts},
    {kIfAcmpeq, kIfAcmpne, Action::kCompareReferences},
    {kIfnull, kIfnonnull, Action::kCompareReferences},
    {kGoto, kGoto, Action::kJump},
    {kJsr, kRet, Action::kStop},
    {kLookupswitch, kLookupswitch, Action::kSwitch},
    {kIreturn, kReturn, Action::kReturn},
    {kArraylength, kArraylength, Action::kLength},
    {kAthrow, kAthrow, Action::kStop},
    {kCheckcast, kInstanceof, Action::kTestType},
    {kMonitorenter, kMonitorexit, Action::kStop},
});

std::pair<Type, Value> constant_of(const Step& step) {
  if (step.opcode == kAconstNull) return {Type::kReference, {}};
  if (step.opcode == kBipush) return {Type::kInt, Value::of(step.operand)};
  if (step.opcode < kFconst0) return {Type::kLong, Value::of(step.opcode - kLconst0)};
  if (step.opcode < kDconst0)
    return {Type::kFloat, Value::of(static_cast<float>(step.opcode - kFconst0))};
  return {Type::kDouble, Value::of(static_cast<double>(step.opcode - kDconst0))};
}

const char* deed_of(compiler::Opcode opcode) {
  switch (opcode) {
    case kAthrow:
      return "throws an exception";
    case kMonitorenter:
      return "enters a synchronized block";
    case kMonitorexit:
      return "leaves a synchronized block";
    default:
      return "has a subroutine";
  }
}

void classify(Step& step) {
  const auto* run = std::ranges::find_if(
      kRuns, [&](const Run& candidate) { return step.within(candidate.first, candidate.last); });
  if (run == kRuns.end()) return;
  step.action = run->action;
  if (run->differs_in_type)
    step.type = kTypeOrder.at(static_cast<std::size_t>(step.opcode - run->first));
  if (step.action == Action::kPush) std::tie(step.type, step.constant) = constant_of(step);
  if (step.action == Action::kStop) step.text = deed_of(step.opcode);
}

}  // namespace

int argument_slots(const compiler::Method& method) {
  int slots = method.is(compiler::kStatic) ? 0 : 1;
  for (const Type type : compiler::Signature(method.descriptor).parameters)
    slots += Operands::slots_of(type);
  return slots;
}

Code::Code(const compiler::Method& declared)
    : method(declared),
      arguments(argument_slots(declared)),
      locals(arguments),
      result(compiler::Signature(declared.descriptor).result),
      builtin(builtin_for(declared)) {
  if (builtin != nullptr || method.is(compiler::kNative | compiler::kAbstract)) return;
  for (compiler::Instruction& instruction : compiler::decode(method.owner->body(method)))
    classify(steps.emplace_back(Step{std::move(instruction)}));
  for (Step& step : steps) {
    for (int& target : step.targets) {
      const Step* found = step_at(target);
      if (found == nullptr) throw compiler::Refusal("a method jumps into an instruction");
      target = static_cast<int>(found - steps.data());
    }
    if (step.reads_local() || step.writes_local()) locals = std::max(locals, step.operand + 2);
    enters_monitors |= step.opcode == kMonitorenter;
  }
}

Step* Code::step_at(int offset) {
  const auto found = std::ranges::lower_bound(steps, offset, {}, &Step::offset);
  return found != steps.end() && found->offset == offset ? &*found : nullptr;
}

}  // namespace offload::lookahead
