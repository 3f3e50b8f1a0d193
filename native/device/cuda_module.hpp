#pragma once

#include <memory>
#include <span>

#include "device/cuda_caller.hpp"
#include "device/module.hpp"

namespace offload {

std::unique_ptr<Module> load_cuda_module(Caller cuda, const Image& image);

/// `entry` is of a module that was loaded on the stream's device.
void launch_cuda_entry(Caller cuda, cudaStream_t stream, const Entry& entry, const Grid& grid,
                       std::span<const std::byte> arguments);

}  // namespace offload
