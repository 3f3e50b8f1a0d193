#pragma once

#include <functional>

#include "compiler/analysis/dominators.hpp"

namespace offload::compiler {

/// Removes the instructions and parameters that no action and no terminator depends on.
void remove_dead_code(Function& function);

/// Removes some of a block's parameters, with their arguments.
void remove_parameters(Block& block, const std::vector<Edge*>& ways_in,
                       const std::function<bool(ValueId)>& goes);

}  // namespace offload::compiler
