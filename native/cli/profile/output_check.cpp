#include "cli/profile/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "cli/profile/named_files.hpp"
#include "cli/profile/paths.hpp"
#include "device/immovable.hpp"
#include "device/units.hpp"

namespace offload::cli::profiling {
namespace {

/// Files that exist only for the check, so that every spelling of one can be compared.
struct TrialFiles : Immovable {
  ~TrialFiles() {
    std::error_code ignored;
    for (const std::filesystem::path& file : files) std::filesystem::remove(file, ignored);
  }

  std::vector<std::filesystem::path> files;
};

/// True of every jar, class file and library, and of no report.
bool holds_binary_data(const std::filesystem::path& file) {
  std::string start(4 * kKiB, ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.find('\0') != std::string::npos;
}

template <class Paths>
bool is_among(const std::filesystem::path& file, const Paths& paths) {
  std::error_code ignored;  // Most name no file.
  return std::ranges::any_of(paths,
                             [&](const auto& path) { return equivalent(file, path, ignored); });
}

/// Null if it may be overwritten.
const char* why_kept(const std::filesystem::path& file, const std::set<std::string>& inputs) {
  using std::filesystem::perms;
  // A forgotten file name makes the option take the program's.
  if ((status(file).permissions() & perms::owner_exec) != perms::none) return "is executable";
  if (is_among(file, inputs) || is_standard_input(file)) return "is an input of this run";
  // A script, a manifest or a wildcard can lead to code that no word names.
  return holds_binary_data(file) ? "is a jar or other binary file" : nullptr;
}

}  // namespace

std::unique_ptr<std::FILE, int (*)(std::FILE*)> open_output(const std::filesystem::path& file,
                                                            const char* mode) {
  std::FILE* opened = std::fopen(file.c_str(), mode);
  if (opened == nullptr) {
    throw std::system_error(errno, std::generic_category(), file.string() + " cannot be written");
  }
  return {opened, std::fclose};
}

void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::string>& command, const std::filesystem::path& jar) {
  if (outputs.empty()) return;
  std::set<std::string> inputs = named_files(command);
  inputs.insert(jar);
  TrialFiles made;
  std::vector<std::filesystem::path> taken;
  for (const std::filesystem::path& file : outputs) {
    std::error_code ignored;  // Opening the file gives the cause.
    const std::filesystem::file_status before = status(file, ignored);
    // Whoever reads a pipe would take its closing for the end.
    if (is_fifo(before)) continue;
    open_output(file, "a");
    if (!exists(before)) made.files.push_back(canonical(file));
    if (!is_regular_file(file) || is_standard_stream(file)) continue;
    if (const char* why = why_kept(file, inputs)) {
      throw std::runtime_error(
          fmt::format("{} {}, so it is not overwritten; name another file", file.string(), why));
    }
    if (is_among(file, taken)) {
      throw std::runtime_error(file.string() + " is named for two outputs");
    }
    taken.push_back(file);
  }
}

}  // namespace offload::cli::profiling
