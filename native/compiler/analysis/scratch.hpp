#pragma once

#include <vector>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Whether each lane can have its own copy of the temporary objects that these loops change. That
/// holds for one that an iteration makes itself, and for an older one that is read only where the
/// same iteration has written it.
bool scratch_is_private(const Kernel& kernel, const Affine& affine,
                        const std::vector<const Loop*>& loops);

}  // namespace offload::compiler
