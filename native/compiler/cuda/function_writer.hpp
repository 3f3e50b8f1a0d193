#pragma once

#include <string>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// The statements of a function that has `in` and a Thread `t`, with a label for each block. Its
/// parameters are named `p0` and so on, and its result goes to `out`.
std::string write_body(const Kernel& kernel, const Function& function);

}  // namespace offload::compiler
