#pragma once

#include <memory>
#include <span>

#include "device/kernel_compiler.hpp"
#include "device/toolkit_library.hpp"

namespace offload {

/// Opens NVRTC on first use, from the first of its usual places that has it.
std::unique_ptr<KernelCompiler> nvrtc_compiler();

/// Adds the program's own copy to those places. Call it before any thread compiles.
void offer_packed_nvrtc(LibraryPlace packed);

/// From the first place that has it. Throws CompileError with the causes and the cure.
FoundLibrary open_nvrtc(std::span<const LibraryPlace> places);

}  // namespace offload
