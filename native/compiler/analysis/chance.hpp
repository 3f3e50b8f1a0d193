#pragma once

#include <optional>

#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// A stop at unsupported code, to which a test of unseeded random numbers leads. The JVM would take
/// over with other numbers, so just the elements that go there would be drawn again, and be too few.
std::optional<TrapId> stop_by_chance(const Kernel& kernel);

}  // namespace offload::compiler
