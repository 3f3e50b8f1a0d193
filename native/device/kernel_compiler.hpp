#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "device/immovable.hpp"
#include "device/module.hpp"
#include "offload/devices.hpp"

namespace offload {

/// NVRTC and the driver recurse along a chain of operations, which may be as long as a method tree.
/// Only the pages that they touch cost memory.
inline constexpr std::size_t kCompilerStackBytes = std::size_t{256} << 20U;

enum class Arithmetic : std::uint8_t {
  kExact,        ///< Each operation is rounded by itself, as in Java.
  kCudaDefault,  ///< A multiplication and an addition may be fused, as nvcc does.
};

/// The processor's time after which a compiler gives up, at the end of the step that it is in.
using CompileBudget = std::optional<std::chrono::seconds>;

/// A file that a kernel's source can include.
struct KernelHeader {
  const char* name;
  const char* text;
};

/// Turns CUDA C++ into what a platform's devices load. Thread-safe, and needs no open device.
/// Throws CompileError, or DeviceError while the process is exiting.
class KernelCompiler : Immovable {
 public:
  virtual ~KernelCompiler() = default;

  /// All that shapes an image apart from the text: the compiler, its version and its options.
  virtual std::string identity(const DeviceInfo& device, Arithmetic arithmetic) = 0;
  virtual Image compile(const std::string& source, std::span<const KernelHeader> headers,
                        const DeviceInfo& device, Arithmetic arithmetic, CompileBudget budget) = 0;
  /// Where the compiler was found, for the user to read.
  virtual std::string origin() { return "built in"; }
};

}  // namespace offload
