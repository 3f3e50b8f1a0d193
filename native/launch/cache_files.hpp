// The rules for all files in the user's cache. Each is named by a digest and its kind.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "device/immovable.hpp"
#include "launch/digest.hpp"

namespace offload {

/// Checks are made on what is open, so that nothing can be swapped in after them.
class OpenFile : Immovable {
 public:
  /// Takes over the descriptor, which is negative after a failure.
  explicit OpenFile(int descriptor);
  OpenFile(int folder, const std::filesystem::path& name, int flags);
  ~OpenFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// When it was opened.
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }
  /// Whether it is of this type, and no other user can write to it.
  [[nodiscard]] bool is_private(mode_t type) const;

  [[nodiscard]] bool read_all(void* to, std::size_t bytes) const;
  /// After a failure, errno has the cause.
  [[nodiscard]] bool write_all(const void* from, std::size_t bytes) const;

 private:
  const int descriptor_;
  struct stat status_{};
};

/// A file that is written under a name of its own, and deleted unless it is published.
class Draft : public OpenFile {
 public:
  Draft(const OpenFile& folder, const std::string& name);
  ~Draft();

  /// Gives it the name, in one step. There is no fsync, since readers check the contents.
  void publish() const;
  /// Leaves an empty draft behind, for delete_drafts to find.
  void leave_trace() const;

 private:
  Draft(int folder, std::string name, std::string draft_name);

  const int folder_;
  const std::string name_;
  const std::string draft_name_;
};

/// `kind` is a suffix, such as ".kernel".
std::string cache_file_name(const Digest& digest, std::string_view kind);
OpenFile open_cache_folder(const std::filesystem::path& folder);
OpenFile open_cache_file(const OpenFile& folder, const std::string& name);
/// Not create_directories, which under a lax umask makes folders that the cache would refuse.
void create_private_folders(const std::filesystem::path& folder);

/// Keeps the files of this kind that were used last, drafts included, up to these bounds.
/// Returns whether there were others.
bool delete_oldest(const OpenFile& folder, std::string_view kind, std::size_t most_bytes,
                   std::size_t most_files);
/// Deletes what earlier writers have left unfinished, and returns whether there was any.
bool delete_drafts(const OpenFile& folder, std::string_view kind);

}  // namespace offload
