#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "launch/cache_files.hpp"

namespace offload {
namespace {

/// Also matches drafts. The folder may hold the user's other files.
bool is_cache_file(std::string_view name, std::string_view kind) {
  constexpr std::size_t kDigits = 2 * sizeof(Digest);
  return name.find_first_not_of("0123456789abcdef") == kDigits &&
         name.substr(kDigits).starts_with(kind);
}

}  // namespace

OpenFile::OpenFile(int descriptor) : descriptor_(descriptor) {
  if (descriptor_ >= 0) fstat(descriptor_, &status_);
}

OpenFile::OpenFile(int folder, const std::filesystem::path& name, int flags)
    : OpenFile(openat(folder, name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool OpenFile::is_private(mode_t type) const {
  return (status_.st_mode & (S_IFMT | S_IWGRP | S_IWOTH)) == type && status_.st_uid == geteuid();
}

bool OpenFile::read_all(void* to, std::size_t bytes) const {
  return std::cmp_equal(read(descriptor_, to, bytes), bytes);
}

bool OpenFile::write_all(const void* from, std::size_t bytes) const {
  for (std::span left(static_cast<const std::byte*>(from), bytes); !left.empty();) {
    const ssize_t written = write(descriptor_, left.data(), left.size());
    if (written <= 0) return false;
    left = left.subspan(static_cast<std::size_t>(written));
  }
  return true;
}

Draft::Draft(const OpenFile& folder, const std::string& name)
    : Draft(folder.descriptor(), name, fmt::format("{}.{:08x}", name, std::random_device()())) {}

Draft::Draft(int folder, std::string name, std::string draft_name)
    : OpenFile(folder, draft_name, O_RDWR | O_CREAT | O_EXCL),
      folder_(folder),
      name_(std::move(name)),
      draft_name_(std::move(draft_name)) {}

Draft::~Draft() {
  if (descriptor() >= 0) unlinkat(folder_, draft_name_.c_str(), 0);
}

void Draft::publish() const { renameat(folder_, draft_name_.c_str(), folder_, name_.c_str()); }

void Draft::leave_trace() const {
  const OpenFile trace(folder_, name_ + ".cut-off", O_WRONLY | O_CREAT | O_EXCL);
}

std::string cache_file_name(const Digest& digest, std::string_view kind) {
  return fmt::format("{:016x}{:016x}{}", digest[0], digest[1], kind);
}

OpenFile open_cache_folder(const std::filesystem::path& folder) {
  return {AT_FDCWD, folder, O_RDONLY | O_DIRECTORY};
}

OpenFile open_cache_file(const OpenFile& folder, const std::string& name) {
  // O_NONBLOCK, since opening a pipe would wait for its writer.
  return {folder.descriptor(), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK};
}

void create_private_folders(const std::filesystem::path& folder) {
  std::filesystem::path so_far;
  for (const auto& part : folder) mkdir((so_far /= part).c_str(), S_IRWXU);
}

bool delete_oldest(const OpenFile& folder, std::string_view kind, std::size_t most_bytes,
                   std::size_t most_files) {
  struct File {
    std::pair<time_t, long> last_use;
    std::size_t bytes;
    std::string name;
  };
  const auto close_listing = [](DIR* open_listing) { closedir(open_listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(fcntl(folder.descriptor(), F_DUPFD_CLOEXEC, 0)));
  if (listing == nullptr) return false;
  rewinddir(listing.get());  // The descriptors share their position.
  std::vector<File> files;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
  while (const dirent* entry = readdir(listing.get())) {
    const char* name = std::data(entry->d_name);
    struct stat status{};
    if (is_cache_file(name, kind) &&
        fstatat(folder.descriptor(), name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<std::size_t>(status.st_size),
                       name});
    }
  }
  std::ranges::sort(files, std::greater(), &File::last_use);
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < files.size(); ++index) {
    bytes += files[index].bytes;
    if (bytes > most_bytes || index >= most_files) {
      unlinkat(folder.descriptor(), files[index].name.c_str(), 0);
    }
  }
  return bytes > most_bytes || files.size() > most_files;
}

bool delete_drafts(const OpenFile& folder, std::string_view kind) {
  return delete_oldest(folder, fmt::format("{}.", kind), 0, 0);
}

}  // namespace offload
