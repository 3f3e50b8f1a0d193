#pragma once

#include <functional>

#include "plan/gpu_model.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// Times real sorts of each key width, which also loads the kernels and warms the pools. Sizes
/// that do not fit in memory are left out. `busy` says whether other calls would distort a time.
GpuModel calibrate(GpuContext& context, const std::function<bool()>& busy);

}  // namespace offload
