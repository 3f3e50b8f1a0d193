#include <sys/stat.h>

#include <cstdlib>

#include "device/host_os.hpp"
#include "device/switch_word.hpp"
#include "launch/cache_files.hpp"
#include "launch/disk_cache.hpp"

namespace offload {
namespace {

/// Comes before the image in its file.
struct Label {
  Digest key;
  Digest contents;

  bool operator==(const Label&) const = default;
};

constexpr std::string_view kKernelKind = ".kernel";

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

bool DiskCache::trusts_folder() const { return open_cache_folder(folder_).is_private(S_IFDIR); }

std::optional<Image> DiskCache::load(const Digest& key) const {
  const OpenFile folder = open_cache_folder(folder_);
  if (!folder.is_private(S_IFDIR)) return std::nullopt;
  const OpenFile file = open_cache_file(folder, cache_file_name(key, kKernelKind));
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
  const OpenFile folder = open_cache_folder(folder_);
  if (!folder.is_private(S_IFDIR)) return;

  const Label label{key, digest_of(image)};
  if (const Draft file(folder, cache_file_name(key, kKernelKind));
      file.write_all(&label, sizeof label) && file.write_all(image.data(), image.size())) {
    file.publish();
  }
  delete_oldest(folder, kKernelKind, most_bytes_, kMostFiles);
}

}  // namespace offload
