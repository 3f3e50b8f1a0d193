#pragma once

#include <cstdint>

#include "math/process_memory.hpp"
#include "math/routine.hpp"

namespace offload::math {

/// Translates the x86-64 function at `entry`, which takes doubles and returns one, with a copy of
/// each function that it calls. Its tables are still empty. Throws Untranslated if it is too long.
Routine lift(const ProcessMemory& memory, std::uintptr_t entry);

}  // namespace offload::math
