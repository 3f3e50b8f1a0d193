// The checks of `doctor` that do real work.
#pragma once

#include "cli/inspect/findings.hpp"
#include "sort/sort_engine.hpp"

namespace offload::cli {

/// Compiles a kernel, for which no card is needed.
Outcome try_compiler(KernelCompiler& compiler);

/// The engine must be enforced. Neither falls back to the CPU.
Outcome try_sort(SortEngine& engine);
Outcome try_kernel(Runtime& runtime);

}  // namespace offload::cli
