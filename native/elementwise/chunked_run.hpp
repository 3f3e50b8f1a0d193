// Takes arrays through a kernel in chunks. Two are under way at a time, each on its own queue, so
// that one goes up while the other is computed and comes down.
#pragma once

#include <span>

#include "offload/elementwise.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// `module` is of transform_source. If it throws, an input that is also the result is restored.
void run_transform(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
                   detail::Output results);

/// `module` is of fold_source. `total` is one value: the initial one, and afterwards the result.
void run_fold(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
              detail::Output total);

}  // namespace offload
