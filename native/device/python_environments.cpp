#include "device/python_environments.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <sstream>

namespace offload {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// Only absolute ones, since the working folder may be anybody's.
Paths paths_in(const char* variable) {
  const char* value = secure_getenv(variable);
  std::istringstream list(value == nullptr ? "" : value);
  Paths paths;
  for (std::string path; std::getline(list, path, ':');) {
    if (path.starts_with('/')) paths.emplace_back(path);
  }
  return paths;
}

Paths environment_prefixes() {
  Paths prefixes = paths_in("VIRTUAL_ENV");
  for (const char* variable : {"CONDA_PREFIX", "PYTHONUSERBASE"}) {
    std::ranges::copy(paths_in(variable), std::back_inserter(prefixes));
  }
  for (const auto& home : paths_in("HOME")) prefixes.push_back(home / ".local");
  for (const auto& programs : paths_in("PATH")) prefixes.push_back(programs / "..");
  return prefixes;
}

/// Some of them may not exist.
Paths package_folders(const std::filesystem::path& libraries) {
  Paths folders;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(libraries, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with("python3")) continue;
    // The second is Debian's.
    for (const char* name : {"site-packages", "dist-packages"})
      folders.push_back(entry->path() / name);
  }
  std::ranges::sort(folders, std::greater());
  return folders;
}

}  // namespace

Paths find_in_python_environments(const std::string& file,
                                  const std::filesystem::path& wheel_folder) {
  Paths found;
  const auto look_in = [&](const std::filesystem::path& folder) {
    std::error_code error;
    const std::filesystem::path real = canonical(folder / file, error);
    if (!error && std::ranges::count(found, real) == 0) found.push_back(real);
  };
  for (const auto& packages : paths_in("PYTHONPATH")) look_in(packages / wheel_folder);
  for (const auto& prefix : environment_prefixes()) {
    look_in(prefix / "lib");
    for (const char* libraries : {"lib", "lib64"}) {
      for (const auto& packages : package_folders(prefix / libraries))
        look_in(packages / wheel_folder);
    }
  }
  return found;
}

}  // namespace offload
