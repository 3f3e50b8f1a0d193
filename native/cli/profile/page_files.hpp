#pragma once

#include <span>

#include "device/kernel_compiler.hpp"

namespace offload {

/// The files of page/, which the build embeds.
std::span<const KernelHeader> profile_page_files();

}  // namespace offload
