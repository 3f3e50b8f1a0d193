#pragma once

#include <span>

#include "device/kernel_compiler.hpp"

namespace offload {

/// The files of kernels/generated/, which cmake/EmbedHeaders.cmake puts into the library.
std::span<const KernelHeader> kernel_headers();

}  // namespace offload
