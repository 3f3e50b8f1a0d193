#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "device/host_os.hpp"
#include "device/kernel_compiler.hpp"

namespace offload {

/// Opens NVRTC on first use: from the loader's path, CUDA_HOME or the toolkit's default folder.
std::unique_ptr<KernelCompiler> nvrtc_compiler();

/// The first of these files that loads. Throws CompileError with the causes and the cure.
os::SharedLibrary open_nvrtc(std::span<const std::filesystem::path> places);

}  // namespace offload
