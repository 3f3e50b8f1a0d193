#pragma once

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Sets the program's `compile_seconds`, from the code as it will be written.
void estimate_compile_time(Kernel& kernel);

}  // namespace offload::compiler
