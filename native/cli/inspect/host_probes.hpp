// What `doctor` asks of the operating system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

namespace offload::cli {

enum class FileUse : std::uint8_t { kWrite, kWriteAndExecute };

/// Tries it with a file of its own, which it deletes.
std::error_code try_folder(const std::filesystem::path& folder, FileUse use);

struct JavaAnswer {
  enum class End : std::uint8_t { kNormal, kNotAsked, kNotFound, kFailed, kTimedOut };

  End end;
  std::string output;
};

/// Has the java of JAVA_HOME, or else of the PATH, print its system properties.
JavaAnswer ask_java();

}  // namespace offload::cli
