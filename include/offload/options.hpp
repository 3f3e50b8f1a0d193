#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace offload {

enum class Mode : std::uint8_t {
  kAuto,     ///< Use the GPU where that is faster, start-up and transfers counted.
  kEnforce,  ///< Use the GPU whenever it works, and wait for it to start.
  kOff,      ///< Never touch the GPU.
};

struct Options {
  Mode mode = Mode::kAuto;
  /// The smallest element count that goes to the GPU, in place of the cost model.
  std::optional<std::size_t> threshold{};
  /// A cap in bytes on the pooled memory of each device. The CUDA context is not counted.
  std::optional<std::size_t> device_memory{};
  /// A cap on the threads that copy for one call, the caller included.
  std::optional<unsigned> threads{};
  /// Pooled memory that no call has needed for this long has been given back.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds(30);
  /// A cap in bytes on pinned host memory, which holds the undo copies of all calls.
  std::optional<std::size_t> pinned_memory{};
  /// The folder that keeps compiled kernels between runs, where ~ is the home folder; empty or
  /// "off" for none. If it is not set, that is offload/kernels in $XDG_CACHE_HOME or ~/.cache.
  std::optional<std::string> kernel_cache{};
  /// The GPUs that may be used: "all", "none", or a comma list of DeviceInfo's indices or UUIDs.
  /// If an entry names no visible GPU, none is used, and each call's Decision says why.
  std::optional<std::string> devices{};
};

}  // namespace offload
