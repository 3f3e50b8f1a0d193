// The kernel's files under sys/ and proc/. Any of them may vanish or fail at any time.
#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace offload::monitor {

/// Absent unless all of the text is a decimal number of that type.
template <class Number = std::uint64_t>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// Without its last line's end. Empty if it cannot be read.
std::string file_text(const std::filesystem::path& file, std::error_code& error);
std::string file_text(const std::filesystem::path& file);

/// Shorter names first, so that card2 comes before card10. Empty if it cannot be read.
std::vector<std::string> names_in(const std::filesystem::path& folder, std::error_code& error);
std::vector<std::string> names_in(const std::filesystem::path& folder);

/// From lines of a key, the separator and a value, which may have spaces before it.
std::map<std::string, std::string> pairs_in(const std::string& text, char separator);

/// Whether the cause is only that the process or the file is gone.
bool vanished(const std::error_code& error);

/// Whether proc/ shows only a container's processes, under the container's pids.
bool in_pid_namespace(const std::filesystem::path& root);

std::optional<std::string> process_name(const std::filesystem::path& root, unsigned pid);
/// For a pid from NVML, which in a container may be the host's pid, and that of a stranger here.
std::optional<std::string> nvidia_process_name(const std::filesystem::path& root, unsigned pid);

}  // namespace offload::monitor
