#pragma once

#include <optional>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Absent unless the value depends on the kernel's inputs alone.
std::optional<InputSum> in_terms_of_inputs(const Kernel& kernel, const Affine& affine,
                                           const Polynomial& value);

/// Gives its accesses to each array whose every access is affine in the element's number.
void find_reaches(Kernel& kernel);

}  // namespace offload::compiler
