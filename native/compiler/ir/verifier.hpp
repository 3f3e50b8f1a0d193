#pragma once

#include <string>

#include "compiler/ir/function.hpp"

namespace offload::compiler {

/// The first rule of the IR that the function breaks, or nothing.
std::string broken_rule(const Function& function);

}  // namespace offload::compiler
