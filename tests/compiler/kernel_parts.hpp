// A kernel as pieces of text, so that a case need show only those that a pass changes.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler::test {

/// Each node, each function, and each fact that passes work out beside the IR.
std::vector<std::string> parts_of(const Kernel& kernel);

/// Those of `after` that `before` lacks, or "unchanged".
std::string changes(const std::vector<std::string>& before, const std::vector<std::string>& after);

}  // namespace offload::compiler::test
