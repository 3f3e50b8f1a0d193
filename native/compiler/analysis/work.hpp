#pragma once

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Sets the program's Work, from the code as the JVM would run it.
void estimate_work(Kernel& kernel);

}  // namespace offload::compiler
