#include "device/toolkit_library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

namespace offload {

std::string ToolkitLibrary::file_name() const {
  std::string file = fmt::format("lib{}.so.{}", name, kMajorVersion);
  std::ranges::transform(file, file.begin(), [](unsigned char c) { return std::tolower(c); });
  return file;
}

std::vector<std::filesystem::path> ToolkitLibrary::usual_places() const {
  std::vector<std::filesystem::path> places{file_name()};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the loader reads the environment the same way.
  const char* home = std::getenv("CUDA_HOME");
  for (const std::filesystem::path toolkit : {home == nullptr ? "" : home, "/usr/local/cuda"}) {
    if (toolkit.empty()) continue;
    places.push_back(toolkit / "lib64" / places.front());
    // These are named in a message only where they exist.
    for (const char* folder : {"lib", "extras/CUPTI/lib64"}) {
      std::error_code ignored;
      const std::filesystem::path place = toolkit / folder / places.front();
      if (std::filesystem::exists(place, ignored)) places.push_back(place);
    }
  }
  return places;
}

os::SharedLibrary ToolkitLibrary::open(std::span<const std::filesystem::path> places) const {
  std::vector<std::string> causes;
  for (const auto& place : places) {
    try {
      return os::SharedLibrary(place);
    } catch (const std::runtime_error& error) {
      causes.emplace_back(error.what());
    }
  }
  throw std::runtime_error(fmt::format(
      "{0}, which {1}, could not be loaded; install {0} {2} (it is part of the CUDA Toolkit), and "
      "set CUDA_HOME to the toolkit or put the folder of {3} on LD_LIBRARY_PATH ({4})",
      name, purpose, kMajorVersion, file_name(), fmt::join(causes, "; ")));
}

}  // namespace offload
