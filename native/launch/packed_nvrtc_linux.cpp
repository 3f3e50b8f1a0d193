#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <sstream>
#include <thread>
#include <vector>

#include "device/exit_gate.hpp"
#include "launch/packed_nvrtc.hpp"

namespace offload {
namespace {

constexpr std::string_view kLibraryKind = ".nvrtc";
constexpr std::size_t kMostLibraries = 16;
/// Unpacking takes under a second, but the process that does it may have been stopped.
constexpr auto kLongestWaitForUnpacker = std::chrono::seconds(10);

/// Trouble with the place for a copy, and not with the jar.
struct UnusablePlace : std::runtime_error {
  explicit UnusablePlace(const std::string& cause) : std::runtime_error(cause) {}
  explicit UnusablePlace(int error) : UnusablePlace(std::generic_category().message(error)) {}
};

std::runtime_error damaged(std::string_view name) {
  return std::runtime_error(fmt::format("the jar's {} is damaged; get the jar again", name));
}

enum class AtExit : std::uint8_t { kStop, kFinish };

void heed_exit(AtExit at_exit) {
  if (at_exit == AtExit::kStop && ExitGate::closed()) {
    throw DeviceError(Reason::kShuttingDown, "the process is exiting");
  }
}

/// A name for what is open, so that no other file can be swapped in. It has the process's number,
/// since a debugger that reads the name would open a file of its own under /proc/self.
std::filesystem::path path_of(const OpenFile& file) {
  return std::filesystem::canonical("/proc/self/fd") / std::to_string(file.descriptor());
}

std::unique_ptr<OpenFile> read_only(const OpenFile& file) {
  auto again = std::make_unique<OpenFile>(AT_FDCWD, path_of(file), O_RDONLY);
  if (again->descriptor() < 0) throw UnusablePlace(errno);
  return again;
}

bool has_contents(const OpenFile& file, const PackedLibrary& library, AtExit at_exit) {
  std::vector<std::byte> buffer(256 * kKiB);
  off_t position = 0;
  return library.digest == digest_of_parts([&] {
           heed_exit(at_exit);
           const ssize_t count = std::max<ssize_t>(
               pread(file.descriptor(), buffer.data(), buffer.size(), position), 0);
           position += count;
           return std::span(buffer).first(static_cast<std::size_t>(count));
         });
}

void require_execution(const OpenFile& file) {
  if (!os::can_map_as_code(file.descriptor())) {
    throw UnusablePlace("it forbids execution, as noexec does");
  }
}

void fill(const OpenFile& file, const PackedFiles& files, const PackedLibrary& library,
          AtExit at_exit) {
  if (file.descriptor() < 0) throw UnusablePlace(errno);
  require_execution(file);
  // Fails at once where the room lacks, so that no run fills the disk in vain.
  if (fallocate(file.descriptor(), 0, 0, static_cast<off_t>(library.bytes)) != 0 &&
      errno != EOPNOTSUPP && errno != EINTR) {
    throw UnusablePlace(errno);
  }
  std::size_t bytes = 0;
  files(library.name, [&](std::span<const std::byte> part) {
    heed_exit(at_exit);
    bytes += part.size();
    if (bytes > library.bytes) throw damaged(library.name);
    if (!file.write_all(part.data(), part.size())) throw UnusablePlace(errno);
  });
  if (!has_contents(file, library, at_exit)) throw damaged(library.name);
}

/// Null unless the folder has a sound copy.
std::unique_ptr<OpenFile> cached_copy(const OpenFile& folder, const PackedLibrary& library) {
  const OpenFile file = open_cache_file(folder, cache_file_name(library.digest, kLibraryKind));
  if (!file.is_private(S_IFREG) || file.size() != library.bytes ||
      !has_contents(file, library, AtExit::kStop)) {
    return nullptr;
  }
  require_execution(file);
  futimens(file.descriptor(), nullptr);
  return read_only(file);
}

/// Lets one of many processes unpack for all. It lasts until the folder is closed. Nothing but time
/// and room is lost without it, as on a file system that has no locks.
void take_turn(const OpenFile& folder) {
  const auto start = Clock::now();
  while (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         Clock::now() - start < kLongestWaitForUnpacker) {
    heed_exit(AtExit::kStop);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

UnpackedLibrary unpack_into_cache(const PackedFiles& files, const PackedLibrary& library,
                                  const std::filesystem::path& cache, std::size_t most_bytes) {
  create_private_folders(cache);
  const OpenFile folder = open_cache_folder(cache);
  if (folder.descriptor() < 0) throw UnusablePlace("it cannot be made or opened");
  if (!folder.is_private(S_IFDIR)) throw UnusablePlace("another user owns it or may write to it");

  const std::string name = cache_file_name(library.digest, kLibraryKind);
  const std::string place = "into " + (cache / name).string();
  if (auto copy = cached_copy(folder, library)) return {std::move(copy), place};
  take_turn(folder);
  if (auto copy = cached_copy(folder, library)) return {std::move(copy), place};

  // A program that always exits too soon would start CUDA in vain at every run.
  const AtExit at_exit = delete_drafts(folder, kLibraryKind) ? AtExit::kFinish : AtExit::kStop;
  delete_oldest(folder, kLibraryKind, most_bytes - std::min(most_bytes, library.bytes),
                kMostLibraries - 1);
  const Draft draft(folder, name);
  try {
    fill(draft, files, library, at_exit);
  } catch (const DeviceError&) {
    draft.leave_trace();
    throw;
  }
  // Before the draft has a name under which another process could replace it.
  auto copy = read_only(draft);
  draft.publish();
  return {std::move(copy), place};
}

UnpackedLibrary unpack_into_memory(const PackedFiles& files, const PackedLibrary& library,
                                   const std::string& why) {
  try {
    // A container that passes its limit is killed, and these pages cannot be dropped.
    if (os::available_memory() < 2 * library.bytes) throw UnusablePlace(ENOMEM);
    const OpenFile file(memfd_create(library.name.c_str(), MFD_CLOEXEC));
    fill(file, files, library, AtExit::kStop);
    return {read_only(file), "into memory at every run, since " + why};
  } catch (const UnusablePlace& error) {
    throw std::runtime_error(fmt::format(
        "the jar's {} cannot be unpacked into memory ({}), and {}; point gpu.cache at a folder of "
        "your own",
        library.name, error.what(), why));
  }
}

std::vector<PackedLibrary> parse_index(const std::string& text) {
  constexpr std::size_t kHalf = sizeof(Digest);
  std::vector<PackedLibrary> libraries;
  std::istringstream lines(text);
  for (std::string digits; lines >> digits;) {
    PackedLibrary& library = libraries.emplace_back();
    if (digits.size() != 2 * kHalf || !(lines >> library.bytes >> library.name)) {
      throw damaged("index");
    }
    std::from_chars(digits.data(), digits.data() + kHalf, library.digest[0], 16);
    std::from_chars(digits.data() + kHalf, digits.data() + 2 * kHalf, library.digest[1], 16);
  }
  return libraries;
}

std::optional<FoundLibrary> load_packed(const PackedFiles& files,
                                        const std::filesystem::path& cache) {
  std::string index;
  files("index", [&](std::span<const std::byte> part) {
    index.append(reinterpret_cast<const char*>(part.data()), part.size());
  });
  std::optional<FoundLibrary> last;
  for (const PackedLibrary& library : parse_index(index)) {
    UnpackedLibrary copy = unpack(files, library, cache);
    // NVRTC asks the loader for its builtins by name, and gets those that are loaded already.
    last = {os::SharedLibrary(path_of(*copy.file)), "the jar's, unpacked " + copy.place};
    // The loader would take a later file with this descriptor for the same library.
    std::ignore = copy.file.release();
  }
  return last;
}

}  // namespace

UnpackedLibrary unpack(const PackedFiles& files, const PackedLibrary& library,
                       const std::filesystem::path& cache, std::size_t most_bytes) {
  if (cache.empty()) return unpack_into_memory(files, library, "there is no kernel cache");
  try {
    return unpack_into_cache(files, library, cache, most_bytes);
  } catch (const UnusablePlace& error) {
    return unpack_into_memory(files, library,
                              fmt::format("{} cannot hold it ({})", cache.string(), error.what()));
  }
}

LibraryPlace packed_nvrtc_in(PackedFiles files, std::filesystem::path cache) {
  // Each kernel asks again after a failure, and must not pay for another attempt.
  return [files = std::move(files), cache = std::move(cache),
          failure = std::make_shared<std::string>()] {
    if (!failure->empty()) throw std::runtime_error(*failure);
    try {
      return load_packed(files, cache);
    } catch (const DeviceError&) {
      throw;
    } catch (const std::runtime_error& error) {
      *failure = error.what();
      throw;
    }
  };
}

}  // namespace offload
