#include "monitor/system_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <sstream>

namespace offload::monitor {

std::string file_text(const std::filesystem::path& file, std::error_code& error) {
  // Not a stream, which would hide why a driver refused the read.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(std::fopen(file.c_str(), "re"),
                                                               std::fclose);
  // Far more than any file that matters here holds.
  std::array<char, 16384> buffer;
  const std::size_t size = opened ? std::fread(buffer.data(), 1, buffer.size(), opened.get()) : 0;
  const bool failed = !opened || std::ferror(opened.get()) != 0;
  error.assign(failed ? errno : 0, std::generic_category());
  std::string text(buffer.data(), failed ? 0 : size);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::string file_text(const std::filesystem::path& file) {
  std::error_code ignored;
  return file_text(file, ignored);
}

std::vector<std::string> names_in(const std::filesystem::path& folder, std::error_code& error) {
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names, {}, [](std::string_view name) { return std::pair(name.size(), name); });
  return names;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::error_code ignored;
  return names_in(folder, ignored);
}

std::map<std::string, std::string> pairs_in(const std::string& text, char separator) {
  std::map<std::string, std::string> pairs;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t middle = line.find(separator);
    if (middle == std::string::npos) continue;
    const std::size_t value = std::min(line.size(), line.find_first_not_of(" \t", middle + 1));
    pairs[line.substr(0, middle)] = line.substr(value);
  }
  return pairs;
}

bool vanished(const std::error_code& error) {
  return error == std::errc::no_such_file_or_directory || error == std::errc::no_such_process;
}

bool in_pid_namespace(const std::filesystem::path& root) {
  std::error_code error;
  const auto own = std::filesystem::read_symlink(root / "proc/self/ns/pid", error);
  return !error && own != "pid:[4026531836]";  // The kernel gives the first one a fixed number.
}

std::optional<std::string> process_name(const std::filesystem::path& root, unsigned pid) {
  std::error_code error;
  const std::string name = file_text(root / "proc" / std::to_string(pid) / "comm", error);
  return error ? std::nullopt : std::optional(name);
}

std::optional<std::string> nvidia_process_name(const std::filesystem::path& root, unsigned pid) {
  const auto descriptors = root / "proc" / std::to_string(pid) / "fd";
  const auto is_driver = [&](const std::string& name) {
    std::error_code ignored;
    const std::string file = std::filesystem::read_symlink(descriptors / name, ignored);
    return file.starts_with("/dev/nvidia") || file == "/dev/dxg";  // The second is WSL's.
  };
  if (in_pid_namespace(root) && std::ranges::none_of(names_in(descriptors), is_driver)) return {};
  return process_name(root, pid);
}

}  // namespace offload::monitor
