// The libraries of the CUDA Toolkit that are opened at run time.
#pragma once

#include <cuda_runtime_api.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/host_os.hpp"

namespace offload {

struct FoundLibrary : os::SharedLibrary {
  /// Where it was found, for the user to read.
  std::string origin;
};

/// Loads a library. Where there is none it gives nothing, or throws std::runtime_error if the cause
/// is worth telling.
using LibraryPlace = std::function<std::optional<FoundLibrary>()>;

/// A bare name is looked for on the loader's path.
LibraryPlace library_at(std::filesystem::path file);

struct ToolkitLibrary {
  /// A driver that runs this build also works with the libraries of this major version.
  static constexpr int kMajorVersion = CUDART_VERSION / 1000;

  /// Such as "NVRTC", for libnvrtc.
  std::string_view name;
  /// Such as "compiles kernels".
  std::string_view purpose;
  /// Follows the advice to install it.
  std::string_view other_cure{};

  [[nodiscard]] std::string file_name() const;
  /// What the user has named: the loader's path and CUDA_HOME. Then the program's own copy, if it
  /// has one, the toolkit's default folder, and the Python environments.
  [[nodiscard]] std::vector<LibraryPlace> usual_places(const LibraryPlace& packed = {}) const;
  /// Where pip and conda put it. The user has not named those, so their owners are checked.
  [[nodiscard]] LibraryPlace in_python_environments() const;
  /// Throws std::runtime_error with the causes and the cure.
  [[nodiscard]] FoundLibrary open(std::span<const LibraryPlace> places) const;
};

}  // namespace offload
