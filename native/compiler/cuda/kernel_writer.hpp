#pragma once

#include <string>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// The CUDA C++ for a kernel that has been through all passes.
std::string write_cuda(const Kernel& kernel);

}  // namespace offload::compiler
