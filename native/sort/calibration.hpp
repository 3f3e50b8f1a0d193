#pragma once

#include <shared_mutex>

#include "plan/gpu_model.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// Times real sorts of each key width, which also loads the kernels and warms the pools. Sizes
/// that do not fit in memory are left out.
///
/// Real calls hold `gpu_turn` shared. Each timed sort takes a turn alone, unless it has to wait too
/// long: then neither distorts the other, and they need no second block from the pools.
GpuModel calibrate(GpuContext& context, std::shared_mutex& gpu_turn);

}  // namespace offload
