#pragma once

#include <memory>

#include "device/kernel_compiler.hpp"

namespace offload {

/// The files of prelude/, which CMake embeds.
std::span<const KernelHeader> host_headers();

}  // namespace offload

namespace offload::test {

/// Builds kernels with g++ into shared objects for the host test device. host_prelude.inc says
/// what they can use.
std::unique_ptr<KernelCompiler> host_compiler();

}  // namespace offload::test
