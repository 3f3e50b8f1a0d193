// The copy of NVRTC that a jar carries, as scripts/pack-nvrtc lays it out.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "device/toolkit_library.hpp"
#include "device/units.hpp"
#include "launch/cache_files.hpp"

namespace offload {

using ByteSink = std::function<void(std::span<const std::byte>)>;
/// Passes a file's bytes to the sink, or returns false if there is none of that name.
using PackedFiles = std::function<bool(const std::string& name, const ByteSink& sink)>;

/// A line of the file `index`.
struct PackedLibrary {
  Digest digest;
  std::size_t bytes;
  std::string name;
};

struct UnpackedLibrary {
  /// It has the library's contents, and no other user can write to it.
  std::unique_ptr<OpenFile> file;
  /// Such as "into FILE".
  std::string place;
};

/// Room for three versions.
inline constexpr std::size_t kMostUnpackedBytes = 384 * kMiB;

/// Finds the library in the cache, or puts it there, or else in memory. `cache` is empty for none.
/// Throws std::runtime_error with the cause, or DeviceError once the process is exiting.
UnpackedLibrary unpack(const PackedFiles& files, const PackedLibrary& library,
                       const std::filesystem::path& cache,
                       std::size_t most_bytes = kMostUnpackedBytes);

/// Unpacks and loads the libraries in the order of the index, and gives the last. It reads nothing
/// until it is called, by one thread at a time.
LibraryPlace packed_nvrtc_in(PackedFiles files, std::filesystem::path cache);

}  // namespace offload
