// NVRTC's time grows in step with a function's instructions, and with the square of its branches.
// The figures fit NVRTC 13.0 for sm_90, on long rows of each kind of statement.
#include "compiler/analysis/compile_time.hpp"

namespace offload::compiler {
namespace {

constexpr double kSecondsToStart = 0.07;
constexpr double kSecondsPerInstruction = 0.00015;
constexpr double kSecondsPerBranch = 0.001;
constexpr double kSquaredBranchesPerSecond = 400'000;

/// A constant index into a new array of constant length.
bool folds(const Function& function, const Value& test) {
  if (test.op != Op::kInBounds || !function.constant_of(test.operands[1])) return false;
  const Value& array = function[test.operands[0]];
  return array.op == Op::kNewArray && function.constant_of(array.operands[0]);
}

/// With those that NVRTC makes of it, as when it unrolls a loop or expands a division.
double branches_of(const Function& function, const Value& value) {
  switch (value.op) {
    case Op::kCheckedCall:
      return 0.3;
    case Op::kClampedLoad:
      return 0.6;
    case Op::kBranch:
      return 0.7;
    case Op::kSwitch:
      return 0.3 * static_cast<double>(value.operands.size());
    case Op::kDiv:
    case Op::kRem:
      return function[value.operands[1]].op == Op::kConstant && value.type == Type::kInt ? 0 : 1;
    case Op::kSquareRoot:
      return 1;
    case Op::kNewArray:
      return function.constant_of(value.operands.back()) ? 1 : 5;
    case Op::kGuard:
      return folds(function, function[value.operands[0]]) ? 0 : 1.3;
    case Op::kTripCount:
      return 1.3;
    case Op::kRecurse:
    case Op::kUpdate:
    case Op::kUpdateField:
    case Op::kPoll:
    case Op::kHeedOtherLanes:
      return 2;
    case Op::kStripLength:
    case Op::kCopyRange:
    case Op::kSortRange:
      return 4;
    case Op::kSpread:
    case Op::kSpreadKept:
    case Op::kShare:
      return 10;
    default:
      return 0;
  }
}

}  // namespace

void estimate_compile_time(Kernel& kernel) {
  double& seconds = kernel.program.compile_seconds = kSecondsToStart;
  for (const Function* function : kernel.functions()) {
    double branches = 0;
    for (const ValueId id : function->instructions()) {
      seconds += kSecondsPerInstruction;
      branches += branches_of(*function, (*function)[id]);
    }
    seconds += branches * (kSecondsPerBranch + branches / kSquaredBranchesPerSecond);
  }
}

}  // namespace offload::compiler
