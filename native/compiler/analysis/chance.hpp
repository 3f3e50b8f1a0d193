#pragma once

#include <optional>
#include <set>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

// After a trap the JVM takes over with other random numbers. If the old ones had led to the trap,
// just the elements that go there are drawn again, and so come out too few.

/// A stop at unsupported code, to which a test of unseeded random numbers leads directly.
std::optional<TrapId> stop_by_chance(const Kernel& kernel);

/// The traps that an element may meet or miss, depending on those numbers.
std::set<TrapId> traps_by_chance(const Function& function);

}  // namespace offload::compiler
