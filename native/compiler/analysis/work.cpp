#include "compiler/analysis/work.hpp"

#include <cmath>

#include "compiler/analysis/loops.hpp"

namespace offload::compiler {
namespace {

// No loop's length is known, so this is about the least that one is worth writing for.
constexpr double kIterationsOfALoop = 4;

/// The JIT removes most checks, and a comparison is part of its branch.
bool is_free(Op op) {
  return op == Op::kGuard || op == Op::kInBounds || op == Op::kIsSet || op == Op::kJump ||
         op == Op::kEqual || op == Op::kLess || op == Op::kLessOrEqual;
}

}  // namespace

void estimate_work(Kernel& kernel) {
  Work& work = kernel.program.work;
  for (const Function* function : kernel.functions()) {
    const Loops loops(*function);
    for (const ValueId id : function->instructions()) {
      const Value& value = (*function)[id];
      if (is_free(value.op) || kernel.sites[value.site].recursive) continue;
      const double times = std::pow(kIterationsOfALoop, depth_of(loops.around(value.block)));
      work.statements += times;
      if (value.op == Op::kLoad || value.op == Op::kStore) work.accesses += times;
    }
  }
}

}  // namespace offload::compiler
