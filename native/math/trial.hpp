// Runs a routine on the host, beside the function that it was made from.
#pragma once

#include <functional>

#include "math/process_memory.hpp"
#include "math/routine.hpp"

namespace offload::math {

/// One of a single argument ignores the second.
using RealFunction = std::function<double(double, double)>;

/// Whether the two give the same bits, or both a NaN, for each of some thousands of arguments.
bool agree(const RealFunction& one, const RealFunction& other);

/// Checks the routine on those arguments, and copies into its tables the stretches that they reach,
/// and a little more.
/// Throws Untranslated if it gives a wrong answer, or mostly none.
void try_out(Routine& routine, const ProcessMemory& memory, const RealFunction& original);

}  // namespace offload::math
