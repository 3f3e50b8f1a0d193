#include "cli/profile/private_folder.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "cli/profile/paths.hpp"

namespace offload::cli::profiling {

PrivateFolder::PrivateFolder() {
  const char* named = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  // The program may change its working folder.
  std::filesystem::path parent =
      std::filesystem::absolute(named == nullptr || *named == '\0' ? "/tmp" : named);
  if (!jvm_can_name(parent)) parent = "/tmp";
  std::string name = parent / "offload-profile-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(
        errno, std::generic_category(),
        fmt::format("set TMPDIR to a folder for the records; {} will not do", parent.string()));
  }
  path_ = name;
}

PrivateFolder::~PrivateFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace offload::cli::profiling
