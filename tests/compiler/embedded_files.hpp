#pragma once

#include <span>

#include "device/kernel_compiler.hpp"

namespace offload {

/// The files of cases/, and the worked example's page and source. The build embeds them.
std::span<const KernelHeader> compiler_test_files();

}  // namespace offload
