#pragma once

#include <filesystem>

#include "device/immovable.hpp"

namespace offload::cli::profiling {

/// A new folder that only this user can enter. It is removed with all that it holds.
class PrivateFolder : Immovable {
 public:
  PrivateFolder();
  ~PrivateFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace offload::cli::profiling
