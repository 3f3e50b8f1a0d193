// What the two passes that give loops to lanes share.
#pragma once

#include <functional>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// The kernel has a copy of a loop's body for each iteration that a lane overlaps.
inline constexpr int kIterationsAtOnce = 4;

/// Gives the loop's header a terminator that runs in lanes, and works out the induction variables
/// from the iteration. Any other parameter is dropped. The header must only test and branch.
void run_in_lanes(Function& function, const Loops& loops, const Loop& loop,
                  const CountedLoop& counted, Value terminator, Replacements& replacements);

/// All but the obstacle, the stride, and whether other loops are repeated.
InnerLoop describe(const Kernel& kernel, const Affine& affine, const Loop& loop);

/// Whether each lane would run a long loop in full, or clear a long array. `is_split` says whether
/// lanes share out a loop's iterations.
bool repeats_loops(const Kernel& kernel, const Affine& affine,
                   const std::function<bool(const Loop&)>& is_split);

}  // namespace offload::compiler
