// The libraries of the CUDA Toolkit that are opened at run time.
#pragma once

#include <cuda_runtime_api.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/host_os.hpp"

namespace offload {

struct ToolkitLibrary {
  /// A driver that runs this build also works with the libraries of this major version.
  static constexpr int kMajorVersion = CUDART_VERSION / 1000;

  /// Such as "NVRTC", for libnvrtc.
  std::string_view name;
  /// Such as "compiles kernels".
  std::string_view purpose;

  [[nodiscard]] std::string file_name() const;
  /// The loader's path, then CUDA_HOME, then the toolkit's default folder.
  [[nodiscard]] std::vector<std::filesystem::path> usual_places() const;
  /// Throws std::runtime_error with the cause and the cure.
  [[nodiscard]] os::SharedLibrary open(std::span<const std::filesystem::path> places) const;
};

}  // namespace offload
