#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace offload {

/// The real paths of a library's copies in the active environments, the user's own packages, and
/// the prefixes of the PATH, in that order. Conda puts it in `lib`, and pip in `wheel_folder` of a
/// folder of packages. It runs no Python.
std::vector<std::filesystem::path> find_in_python_environments(
    const std::string& file, const std::filesystem::path& wheel_folder);

}  // namespace offload
