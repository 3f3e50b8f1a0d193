#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "device/module.hpp"
#include "device/units.hpp"
#include "launch/digest.hpp"

namespace offload {

/// Images that the processes of one user share, a file for each. An image is code that will run,
/// so nothing is read that another user could have written. Any trouble is a miss, not an error.
class DiskCache {
 public:
  static constexpr std::size_t kMostBytes = 256 * kMiB;
  static constexpr std::size_t kMostFiles = 4096;

  /// Options::kernel_cache, or else the user's own folder. Empty means no cache.
  static std::filesystem::path folder_for(const std::optional<std::string>& setting);

  explicit DiskCache(std::filesystem::path folder, std::size_t most_bytes = kMostBytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// Whether the folder exists, and no other user can write to it.
  [[nodiscard]] bool trusts_folder() const;
  [[nodiscard]] std::optional<Image> load(const Digest& key) const;
  /// Makes room by deleting the images that were used longest ago.
  void store(const Digest& key, const Image& image) const;

 private:
  std::filesystem::path folder_;
  std::size_t most_bytes_;
};

}  // namespace offload
