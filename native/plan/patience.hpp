#pragma once

#include <limits>

#include "device/units.hpp"

namespace offload {

inline constexpr Nanos kForever{std::numeric_limits<double>::infinity()};

/// How long the GPU may take before its work is cancelled, and left to the JVM.
struct Patience {
  Nanos upload = kForever;
  Nanos launch = kForever;
};

}  // namespace offload
