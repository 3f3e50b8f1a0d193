#include "compiler/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/loops.hpp"
#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

bool seems_to_trap(const Kernel& kernel) {
  const auto is_unsupported = [](const auto& stop) {
    return stop.second == Trap::Kind::kUnsupported;
  };
  return std::ranges::any_of(kernel.stops, is_unsupported) &&
         Loops(kernel.run).inner_first().empty();
}

}  // namespace

Program Compilation::finish() {
  Kernel kernel = stages_.build();
  for (const Pass& pass : all_passes()) run_pass(pass, kernel);
  // The budget alone would not do: it cannot interrupt a step, and one may take minutes.
  if (std::chrono::duration<double>(kernel.program.compile_seconds) > kCompileBudget) {
    throw Refusal(fmt::format(
        "the method tree has so many branches, checks and loops that it would take about {:.0f} s "
        "to compile; the limit is {} s",
        kernel.program.compile_seconds, kCompileBudget.count()));
  }
  kernel.program.seems_to_trap = seems_to_trap(kernel);
  kernel.program.source = write_cuda(kernel);
  return std::move(kernel.program);
}

}  // namespace offload::compiler
