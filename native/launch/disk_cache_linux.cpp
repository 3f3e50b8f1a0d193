#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "device/host_os.hpp"
#include "device/immovable.hpp"
#include "device/switch_word.hpp"
#include "launch/disk_cache.hpp"

namespace offload {
namespace {

/// Comes before the image in its file.
struct Label {
  Digest key;
  Digest contents;

  bool operator==(const Label&) const = default;
};

std::string file_name(const Digest& key) {
  return fmt::format("{:016x}{:016x}.kernel", key[0], key[1]);
}

/// Also matches what a killed writer left. The folder may hold the user's other files.
bool is_cache_file(const char* name) {
  constexpr std::size_t kDigits = 2 * sizeof(Digest);
  const std::string_view text(name);
  return text.find_first_not_of("0123456789abcdef") == kDigits &&
         text.substr(kDigits).starts_with(".kernel");
}

/// Checks are made on what is open, so that nothing can be swapped in after them.
class OpenFile : Immovable {
 public:
  OpenFile(int folder, const std::filesystem::path& name, int flags)
      : descriptor_(openat(folder, name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ >= 0) fstat(descriptor_, &status_);
  }
  ~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }

  /// Whether it is of this type, and no other user can write to it.
  [[nodiscard]] bool is_private(mode_t type) const {
    return (status_.st_mode & (S_IFMT | S_IWGRP | S_IWOTH)) == type && status_.st_uid == geteuid();
  }

  [[nodiscard]] bool read_all(void* to, std::size_t bytes) const {
    return std::cmp_equal(read(descriptor_, to, bytes), bytes);
  }
  [[nodiscard]] bool write_all(const void* from, std::size_t bytes) const {
    return std::cmp_equal(write(descriptor_, from, bytes), bytes);
  }

 private:
  const int descriptor_;
  struct stat status_{};
};

/// Not create_directories, which under a lax umask makes folders that the cache would refuse.
void create_private_folders(const std::filesystem::path& folder) {
  std::filesystem::path so_far;
  for (const auto& part : folder) mkdir((so_far /= part).c_str(), S_IRWXU);
}

void delete_oldest(const OpenFile& folder, std::size_t most_bytes) {
  struct File {
    std::pair<time_t, long> last_use;
    std::size_t bytes;
    std::string name;
  };
  const auto close_listing = [](DIR* open_listing) { closedir(open_listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(fcntl(folder.descriptor(), F_DUPFD_CLOEXEC, 0)));
  if (listing == nullptr) return;
  std::vector<File> files;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
  while (const dirent* entry = readdir(listing.get())) {
    const char* name = std::data(entry->d_name);
    struct stat status{};
    if (is_cache_file(name) &&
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
    if (bytes > most_bytes || index >= DiskCache::kMostFiles) {
      unlinkat(folder.descriptor(), files[index].name.c_str(), 0);
    }
  }
}

/// Empty unless the variable holds an absolute path.
std::filesystem::path folder_in(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

}  // namespace

std::filesystem::path DiskCache::folder_for(const std::optional<std::string>& setting) {
  if (setting) {
    const std::optional<bool> on = switch_word(*setting);
    if (!on) {
      std::filesystem::path folder = os::expand_home(*setting);
      // With no home, as under a container's bare user id, there is nowhere to put it.
      return folder.empty() || *folder.begin() == "~" ? "" : folder;
    }
    if (!*on) return {};
  }
  if (auto cache = folder_in("XDG_CACHE_HOME"); !cache.empty()) return cache / "offload/kernels";
  if (auto home = folder_in("HOME"); !home.empty()) return home / ".cache/offload/kernels";
  return {};
}

bool DiskCache::trusts_folder() const {
  return OpenFile(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY).is_private(S_IFDIR);
}

std::optional<Image> DiskCache::load(const Digest& key) const {
  const OpenFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
  if (!folder.is_private(S_IFDIR)) return std::nullopt;
  // O_NONBLOCK, since opening a pipe would wait for its writer.
  const OpenFile file(folder.descriptor(), file_name(key), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!file.is_private(S_IFREG) || file.size() < sizeof(Label) || file.size() > most_bytes_) {
    return std::nullopt;
  }
  Label label{};
  Image image(file.size() - sizeof label);
  if (!file.read_all(&label, sizeof label) || !file.read_all(image.data(), image.size()) ||
      label != Label{key, digest_of(image)}) {
    return std::nullopt;
  }
  futimens(file.descriptor(), nullptr);
  return image;
}

void DiskCache::store(const Digest& key, const Image& image) const {
  if (sizeof(Label) + image.size() > most_bytes_) return;
  create_private_folders(folder_);
  const OpenFile folder(AT_FDCWD, folder_, O_RDONLY | O_DIRECTORY);
  if (!folder.is_private(S_IFDIR)) return;

  // No fsync: a file that a crash cuts off fails the check of its contents.
  const std::string name = file_name(key);
  const std::string draft = fmt::format("{}.{:08x}", name, std::random_device()());
  const OpenFile file(folder.descriptor(), draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file.descriptor() < 0) return;
  const Label label{key, digest_of(image)};
  if (!file.write_all(&label, sizeof label) || !file.write_all(image.data(), image.size()) ||
      renameat(folder.descriptor(), draft.c_str(), folder.descriptor(), name.c_str()) != 0) {
    unlinkat(folder.descriptor(), draft.c_str(), 0);
  }
  delete_oldest(folder, most_bytes_);
}

}  // namespace offload
