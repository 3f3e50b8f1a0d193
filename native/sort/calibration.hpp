#pragma once

#include "plan/gpu_model.hpp"
#include "runtime/gpu_context.hpp"
#include "sort/traffic.hpp"

namespace offload {

/// Times real sorts of each key width, which also loads the kernels and warms the pools. Sizes
/// that do not fit in memory are left out.
///
/// Each timed sort waits for a gap in the `traffic`, unless that takes too long.
GpuModel calibrate(GpuContext& context, Traffic& traffic);

}  // namespace offload
