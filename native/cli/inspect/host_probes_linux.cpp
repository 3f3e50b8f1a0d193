#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "cli/inspect/host_probes.hpp"
#include "device/host_os.hpp"

namespace offload::cli {

std::error_code try_folder(const std::filesystem::path& folder, FileUse use) {
  std::string name = folder / "offload-doctor-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return {errno, std::generic_category()};
  const bool works =
      write(file, "", 1) == 1 && (use == FileUse::kWrite || os::can_map_as_code(file));
  const std::error_code error(works ? 0 : errno, std::generic_category());
  unlink(name.c_str());
  close(file);
  return error;
}

JavaAnswer ask_java() {
  // The shell expands the variable, so it needs no quoting. A JVM may be told to await a debugger.
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
  std::FILE* java = popen(
      "command -pv timeout >/dev/null || exit 125; "
      R"(command -p timeout --foreground -k 1 20 "${JAVA_HOME:+$JAVA_HOME/bin/}java" )"
      "-XshowSettings:properties -version 2>&1 </dev/null",
      "re");
  if (java == nullptr) throw std::system_error(errno, std::generic_category(), "starting java");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(java)) != EOF;) output += static_cast<char>(byte);
  const int status = pclose(java);
  using enum JavaAnswer::End;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return {code == 0     ? kNormal
          : code == 124 ? kTimedOut
          : code == 125 ? kNotAsked
          : code == 127 ? kNotFound
                        : kFailed,
          output};
}

}  // namespace offload::cli
