#pragma once

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>
#include <vector>

#include "support/scratch_folder.hpp"

namespace offload::test {

using Harms = std::vector<std::pair<const char*, std::function<void()>>>;

/// Each spoils a sound file of the user's cache in its own way. `spare` is an unused path.
inline Harms harms_to(const std::filesystem::path& file, const std::filesystem::path& spare) {
  namespace fs = std::filesystem;
  const std::string good = read_file(file);
  const std::string changed = good.substr(0, good.size() - 1) + static_cast<char>(~good.back());
  Harms harms{{"empty", [=] { fs::resize_file(file, 0); }},
              {"cut off", [=] { fs::resize_file(file, good.size() - 1); }},
              {"too long", [=] { write_file(file, good + good.back()); }},
              {"changed", [=] { write_file(file, changed); }},
              {"foreign", [=] { write_file(file, std::string(good.size(), '#')); }},
              {"open to the group", [=] { chmod(file.c_str(), 0620); }},
              {"open to all", [=] { chmod(file.c_str(), 0602); }},
              {"a link",
               [=] {
                 fs::rename(file, spare);
                 fs::create_symlink(spare, file);
               }},
              {"a pipe", [=] {
                 fs::remove(file);
                 mkfifo(file.c_str(), 0600);
               }}};
  if (geteuid() == 0) {
    harms.emplace_back("another user's", [=] { ASSERT_EQ(chown(file.c_str(), 1, 1), 0); });
  }
  return harms;
}

}  // namespace offload::test
