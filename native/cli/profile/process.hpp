// What running the user's program asks of the operating system.
#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "device/immovable.hpp"

namespace offload::cli::profiling {

/// The file of the running `offload` command, with links resolved.
std::filesystem::path own_file();

/// Whether standard output or standard error already goes to this file.
bool is_standard_stream(const std::filesystem::path& file);

/// Whether a JVM that is started from here can open the path. In the C locale it knows only ASCII.
bool jvm_can_name(const std::filesystem::path& path);

/// A new folder that only this user can enter. It is removed with all that it holds.
class PrivateFolder : Immovable {
 public:
  PrivateFolder();
  ~PrivateFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Program {
  std::vector<std::string> command;
  /// Takes the place of JAVA_TOOL_OPTIONS.
  std::string tool_options;
  bool output_to_stderr = false;
};

struct Ending {
  /// As a shell gives it.
  int exit_code = 0;
  /// 0 unless a signal killed the program.
  int signal = 0;
};

class StartError : public std::system_error {
 public:
  using std::system_error::system_error;

  /// As a shell gives it.
  [[nodiscard]] int exit_code() const {
    return code() == std::errc::no_such_file_or_directory ? 127 : 126;
  }
};

/// While one lives, Ctrl-C and its kin do not end this process, which must have only one thread.
class Supervisor : Immovable {
 public:
  Supervisor();
  ~Supervisor();

  /// Waits for the program, and passes on the signals that it has not had. Throws StartError.
  Ending run(const Program& program);
  /// Whether such a signal has come since the program ended, or since this was last asked.
  bool take_signals();

 private:
  sigset_t held_{};
  sigset_t earlier_mask_{};
};

}  // namespace offload::cli::profiling
