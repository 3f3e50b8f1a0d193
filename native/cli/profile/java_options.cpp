#include "cli/profile/java_options.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "cli/profile/process.hpp"
#include "profile/records.hpp"

namespace offload::cli::profiling {
namespace {

/// HotSpot knows both kinds of quotes, and no escapes.
std::string quoted_for_jvm(const std::filesystem::path& path) {
  std::string quoted = "\"";
  for (const char letter : path.string()) {
    quoted += letter == '"' ? R"("'"'")" : std::string(1, letter);
  }
  return quoted + '"';
}

std::filesystem::path own_jar() {
  const std::filesystem::path top = own_file().parent_path().parent_path();
  const std::filesystem::path built = top / "offload.jar";
  const std::filesystem::path installed = top / "share/offload/offload.jar";
  for (const auto& jar : {built, installed}) {
    if (is_regular_file(jar)) return jar;
  }
  throw std::runtime_error(
      fmt::format("there is neither {} nor {}; name the jar with --jar, or use --as-is",
                  built.string(), installed.string()));
}

}  // namespace

std::filesystem::path agent_jar(const ProfileOptions& options) {
  if (options.as_is) return {};
  std::filesystem::path jar = options.jar.empty() ? own_jar() : absolute(options.jar);
  if (jar.native().find('=') != std::string::npos) {
    throw std::runtime_error(fmt::format(
        "-javaagent cannot take {}, which has '=' in its path; copy it, and name it with --jar",
        jar.string()));
  }
  return jar;
}

std::string tool_options(const std::filesystem::path& folder, const std::filesystem::path& jar,
                         bool counters) {
  std::string options = fmt::format("-D{}={} -D{}={}", profile::kFolderProperty,
                                    quoted_for_jvm(folder), profile::kCountersProperty, counters);
  if (!jar.empty()) {
    options +=
        fmt::format(" -D{}=true -javaagent:{}", profile::kEnableProperty, quoted_for_jvm(jar));
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets any.
  if (const char* theirs = std::getenv(kToolOptions)) options += fmt::format(" {}", theirs);
  return options;
}

}  // namespace offload::cli::profiling
