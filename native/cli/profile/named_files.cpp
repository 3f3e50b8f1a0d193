#include "cli/profile/named_files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <sstream>
#include <string_view>

#include "cli/profile/java_options.hpp"
#include "device/host_os.hpp"

namespace offload::cli::profiling {
namespace {

/// A path may hold any of these too, so a text counts both whole and split at each.
constexpr std::string_view kPathSeparators = "\n\r\t \"':=,;<";

/// Empty unless it is a regular file: reading a pipe would take its text from the program.
std::string options_in(const std::filesystem::path& file) {
  std::error_code ignored;
  std::ostringstream text;
  if (is_regular_file(file, ignored)) text << std::ifstream(file).rdbuf();
  return text.str();
}

void add_parts(const std::string& text, std::vector<std::string>& parts) {
  for (const char separator : kPathSeparators) {
    if (text.find(separator) == std::string::npos) continue;
    for (const auto part : std::views::split(text, separator)) {
      parts.emplace_back(part.begin(), part.end());
    }
  }
  for (const std::string_view prefix : {"@", "-XX:VMOptionsFile="}) {
    if (!text.starts_with(prefix)) continue;
    const std::string file = text.substr(prefix.size());
    parts.insert(parts.end(), {file, options_in(file)});
  }
  if (text.starts_with("~/")) parts.push_back(os::expand_home(text));
}

}  // namespace

std::set<std::string> named_files(const std::vector<std::string>& command) {
  std::vector<std::string> pending = command;
  for (const char* variable : {kToolOptions, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets any.
    if (const char* value = std::getenv(variable)) pending.emplace_back(value);
  }
  std::set<std::string> names;
  while (!pending.empty()) {
    const auto [name, is_new] = names.insert(std::move(pending.back()));
    pending.pop_back();
    if (is_new) add_parts(*name, pending);
  }
  return names;
}

}  // namespace offload::cli::profiling
