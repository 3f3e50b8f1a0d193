#include "device/toolkit_library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

#include "device/file_owners.hpp"
#include "device/python_environments.hpp"
#include "offload/errors.hpp"

namespace offload {
namespace {

std::string in_lower_case(std::string_view name) {
  std::string text(name);
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

void add_toolkit(std::vector<LibraryPlace>& places, const std::filesystem::path& toolkit,
                 const std::string& file) {
  places.push_back(library_at(toolkit / "lib64" / file));
  // These are named in a message only where they exist.
  for (const char* folder : {"lib", "extras/CUPTI/lib64"}) {
    std::error_code ignored;
    const std::filesystem::path place = toolkit / folder / file;
    if (std::filesystem::exists(place, ignored)) places.push_back(library_at(place));
  }
}

/// If no place has it, this throws the causes that they gave, or else gives nothing.
std::optional<FoundLibrary> first_found(std::span<const LibraryPlace> places) {
  std::vector<std::string> causes;
  for (const LibraryPlace& place : places) {
    try {
      if (auto found = place()) return found;
    } catch (const DeviceError&) {
      throw;
    } catch (const std::runtime_error& error) {
      causes.emplace_back(error.what());
    }
  }
  if (causes.empty()) return std::nullopt;
  throw std::runtime_error(fmt::to_string(fmt::join(causes, "; ")));
}

/// Conda has the loader look for these beside the library.
constexpr std::array<std::string_view, 9> kDependencies{
    "ld-linux",      "libc.so",  "libdl.so",     "libgcc_s.so", "libm.so",
    "libpthread.so", "librt.so", "libstdc++.so", "libutil.so"};

/// Its companions, such as NVRTC's builtins, are the files beside it whose names begin with `stem`.
void require_safe_from_others(const std::filesystem::path& file, const std::string& stem) {
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path())) {
    const std::string name = entry.path().filename().string();
    const auto is_start = [&](std::string_view start) { return name.starts_with(start); };
    if (!is_start(stem) && std::ranges::none_of(kDependencies, is_start)) continue;
    if (const auto open = os::open_to_other_users(entry.path())) {
      throw std::runtime_error(
          fmt::format("{} is not used, since another user owns {} or may write to it",
                      file.string(), open->string()));
    }
  }
}

}  // namespace

LibraryPlace library_at(std::filesystem::path file) {
  return [file = std::move(file)] {
    const os::SharedLibrary library(file);
    return FoundLibrary{library, library.file().string()};
  };
}

std::string ToolkitLibrary::file_name() const {
  return fmt::format("lib{}.so.{}", in_lower_case(name), kMajorVersion);
}

std::vector<LibraryPlace> ToolkitLibrary::usual_places(const LibraryPlace& packed) const {
  std::vector<LibraryPlace> places{library_at(file_name())};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the loader reads the environment the same way.
  const char* home = std::getenv("CUDA_HOME");
  if (home != nullptr && *home != '\0') add_toolkit(places, home, file_name());
  if (packed) places.push_back(packed);
  add_toolkit(places, "/usr/local/cuda", file_name());
  places.push_back(in_python_environments());
  return places;
}

LibraryPlace ToolkitLibrary::in_python_environments() const {
  return [file = file_name(), word = in_lower_case(name)] {
    // From CUDA 13, NVIDIA's wheels share one folder.
    const std::string wheel =
        kMajorVersion >= 13 ? fmt::format("cu{}", kMajorVersion) : "cuda_" + word;
    std::vector<LibraryPlace> places;
    for (const auto& found : find_in_python_environments(file, "nvidia/" + wheel + "/lib")) {
      places.emplace_back([found, &word] {
        require_safe_from_others(found, "lib" + word);
        return library_at(found)();
      });
    }
    return first_found(places);
  };
}

FoundLibrary ToolkitLibrary::open(std::span<const LibraryPlace> places) const {
  std::string causes = "there is none";
  try {
    if (auto found = first_found(places)) return *std::move(found);
  } catch (const DeviceError&) {
    throw;
  } catch (const std::runtime_error& error) {
    causes = error.what();
  }
  throw std::runtime_error(fmt::format(
      "{0}, which {1}, could not be loaded; install {0} {2} with pip or conda, or with the CUDA "
      "Toolkit and set CUDA_HOME to that{3} ({4})",
      name, purpose, kMajorVersion, other_cure, causes));
}

}  // namespace offload
