// Runs the real bin/offload.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace offload::test {

/// Variables to set, on top of the test's own.
using Environment = std::map<std::string, std::string>;

inline std::filesystem::path build_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

inline std::string offload_program() { return build_folder() / "bin/offload"; }

struct CommandResult {
  /// As a shell gives it: 128 more than the signal, if one ended the program.
  int code = 0;
  std::string out;
  std::string err;
};

/// A program in a process group of its own, which is killed unless the test waits for it.
class ChildProcess : Immovable {
 public:
  /// `output`, such as a terminal, takes standard output in place of CommandResult::out. In a
  /// session of its own, the program has that terminal as its controlling one.
  explicit ChildProcess(std::vector<std::string> words, Environment environment = {},
                        const std::filesystem::path& output = {}, bool own_session = false) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string text = *entry;
      environment.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
    }
    std::vector<std::string> variables;
    for (const auto& [name, value] : environment) variables.push_back((name + '=').append(value));

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    const auto redirect = [&](int descriptor, const std::filesystem::path& file) {
      posix_spawn_file_actions_addopen(&files, descriptor, file.c_str(), O_RDWR | O_CREAT, 0600);
    };
    redirect(STDIN_FILENO, folder_ / "in");
    redirect(STDOUT_FILENO, output.empty() ? folder_ / "out" : output);
    redirect(STDERR_FILENO, folder_ / "err");
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;  // Whatever started the tests may have had some ignored.
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    const int group = own_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGDEF | group));
    const int error = posix_spawnp(&pid_, words.at(0).c_str(), &files, &attributes,
                                   pointers_to(words).data(), pointers_to(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  }

  ~ChildProcess() {
    if (pid_ == 0) return;
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// So far.
  [[nodiscard]] std::string out() const { return read_file(folder_ / "out"); }

  CommandResult wait() {
    int status = 0;
    waitpid(pid_, &status, 0);
    pid_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(),
            read_file(folder_ / "err")};
  }

 private:
  static std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
  }

  ScratchFolder folder_;
  pid_t pid_ = 0;
};

/// Takes the words after the program's name.
inline CommandResult run_offload(std::vector<std::string> words,
                                 const Environment& environment = {}) {
  words.insert(words.begin(), offload_program());
  return ChildProcess(words, environment).wait();
}

}  // namespace offload::test
