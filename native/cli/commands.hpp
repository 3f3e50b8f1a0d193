// The subcommands of `offload`. Each writes its report to the console and returns its exit code.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/inspect/jvm.hpp"

namespace offload {
class Platform;
}

namespace offload::cli {

inline constexpr int kExitOk = 0;
/// A check failed, or the command could not do its work.
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
/// There is no GPU to show.
inline constexpr int kExitNoGpu = 3;

enum class Format : std::uint8_t { kText, kJson, kCsv };

struct DevicesOptions {
  Format format = Format::kText;
  /// Measuring them starts each card.
  bool thresholds = true;
};
int devices(const DevicesOptions& options, Console& console, Platform& platform);

struct DoctorOptions {
  Format format = Format::kText;
  /// Absent for that of JAVA_HOME, or else of the PATH.
  std::optional<Jvm> jvm{};
};
int doctor(const DoctorOptions& options, Console& console, Platform& platform);

struct TopOptions {
  Format format = Format::kText;
  /// Absent for a single reading.
  std::optional<std::chrono::milliseconds> period{};
  /// With a period: how many readings. Absent for no end.
  std::optional<unsigned> count{};
  /// The folder that holds sys/ and proc/.
  std::filesystem::path root = "/";
};
int top(const TopOptions& options, Console& console);

struct ProfileOptions {
  Format format = Format::kText;
  /// Each is empty if it is not wanted. `output` takes the report in place of the console.
  std::filesystem::path output{};
  std::filesystem::path html{};
  std::filesystem::path csv{};
  bool counters = true;
  /// Adds neither the agent nor gpu.enable.
  bool as_is = false;
  /// Empty for the one that belongs to this program.
  std::filesystem::path jar{};
  std::vector<std::string> command{};
};
int profile(const ProfileOptions& options, Console& console);

}  // namespace offload::cli
