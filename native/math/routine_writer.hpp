#pragma once

#include <string>
#include <string_view>

#include "math/routine.hpp"

namespace offload::math {

/// CUDA C++ that defines `double java::machine::NAME(double x, double y = 0)`. It needs
/// kernels/generated/java_math.hpp.
std::string write_routine(const Routine& routine, std::string_view name);

}  // namespace offload::math
