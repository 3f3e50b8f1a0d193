// What running the user's program asks of the operating system.
#pragma once

#include <csignal>
#include <map>
#include <string>
#include <system_error>
#include <vector>

#include "device/immovable.hpp"

namespace offload::cli::profiling {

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

/// While one lives, Ctrl-C and its kin do not end this process. There is one at a time.
class Supervisor : Immovable {
 public:
  Supervisor();
  ~Supervisor();

  /// Waits for the program, and passes on the signals that it has not had. Throws StartError.
  static Ending run(const Program& program);
  /// Whether such a signal has come since the program ended, or since this was last asked.
  static bool take_signals();

 private:
  std::map<int, struct sigaction> earlier_;
};

}  // namespace offload::cli::profiling
