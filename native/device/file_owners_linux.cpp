#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string_view>
#include <vector>

#include "device/file_owners.hpp"
#include "device/units.hpp"

namespace offload::os {
namespace {

/// Many systems give each user a group of that name, and let it write to all of the user's files.
bool group_is_only_the_owner(const struct stat& file) {
  std::vector<char> user_texts(16 * kKiB);
  std::vector<char> group_texts(16 * kKiB);
  passwd user_entry{};
  passwd* user = nullptr;
  group group_entry{};
  group* members = nullptr;
  getpwuid_r(file.st_uid, &user_entry, user_texts.data(), user_texts.size(), &user);
  getgrgid_r(file.st_gid, &group_entry, group_texts.data(), group_texts.size(), &members);
  if (user == nullptr || members == nullptr) return false;
  const std::string_view name = user->pw_name;
  for (char** member = members->gr_mem; *member != nullptr; ++member) {
    if (name != *member) return false;
  }
  return name == members->gr_name;
}

bool is_open(const std::filesystem::path& path, bool holds_the_file) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return true;
  if (status.st_uid != 0 && status.st_uid != geteuid()) return true;
  if (S_ISLNK(status.st_mode)) return false;
  // In a folder such as /tmp, others can add files but replace none. A library's own folder may be
  // searched for what it needs.
  if (S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0 && !holds_the_file) return false;
  return (status.st_mode & S_IWOTH) != 0 ||
         ((status.st_mode & S_IWGRP) != 0 && !group_is_only_the_owner(status));
}

}  // namespace

std::optional<std::filesystem::path> open_to_other_users(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(file, error);
  if (error) return file;
  for (const std::filesystem::path& whole : {file, real}) {
    std::filesystem::path so_far;
    for (const auto& part : whole) {
      so_far /= part;
      if (is_open(so_far, so_far == whole.parent_path())) return so_far;
    }
  }
  return std::nullopt;
}

}  // namespace offload::os
