#include <algorithm>
#include <utility>

#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

// Below this the checks cost NVRTC little, and are not worth a second call when the kernel runs.
constexpr std::ptrdiff_t kMostInlineChecks = 32;

/// Whether the last two instructions are a call and its test, and `guard` is for that.
bool checks_last_call(const Function& function, const std::vector<ValueId>& code,
                      const Value& guard) {
  if (guard.op != Op::kGuard || guard.predicate != kNone || code.size() < 2) return false;
  const ValueId call = code[code.size() - 2];
  const Value& test = function[code.back()];
  return guard.operands[0] == code.back() && test.op == Op::kIsAnswer && test.operands[0] == call &&
         function[call].op == Op::kMachineCall;
}

void outline(Function& function) {
  for (const BlockId block : function.reverse_postorder()) {
    std::vector<ValueId>& code = function.blocks[block].code;
    for (const ValueId id : std::exchange(code, {})) {
      if (!checks_last_call(function, code, function[id])) {
        code.push_back(id);
        continue;
      }
      Value& call = function[code[code.size() - 2]];
      call.op = Op::kCheckedCall;
      call.operands.insert(call.operands.begin(),
                           function.constant(Type::kInt, function[id].immediate));
    }
  }
  remove_dead_code(function);
}

}  // namespace

void outline_checks(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    const auto op_of = [&](ValueId id) { return (*function)[id].op; };
    if (std::ranges::count(function->instructions(), Op::kMachineCall, op_of) > kMostInlineChecks) {
      outline(*function);
    }
  }
}

}  // namespace offload::compiler
