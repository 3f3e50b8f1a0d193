#pragma once

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Gives a Reach to each array whose every access is affine in the element's number.
void find_reaches(Kernel& kernel);

}  // namespace offload::compiler
