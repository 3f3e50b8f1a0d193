#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "profile/instruments.hpp"

namespace offload::profile {

/// Writes kKernelsFile, which it makes with its first line. A kernel's record is put together from
/// its launch, its trace and perhaps its counters, which may come before or after the trace.
/// Thread-safe.
class KernelLog : Immovable {
 public:
  using LaunchId = Instruments::LaunchId;

  explicit KernelLog(const std::filesystem::path& folder) : path_(folder / kKernelsFile) {}

  void add(const DeviceRecord& device);
  /// Each text is written once.
  void add(const NoteRecord& note);

  /// `known` has what the launching thread knows. If `counted`, `add_counters` must follow.
  void add_launch(LaunchId launch, std::string_view symbol, KernelRecord known, bool counted);
  /// Ignores a launch that was not added.
  void add_trace(LaunchId launch, std::string_view symbol, const KernelRecord& seen);
  void add_counters(LaunchId launch, const std::optional<Counters>& counters);

 private:
  struct Pending {
    std::string symbol;
    KernelRecord record;
    bool awaits_counters;
    bool awaits_trace = true;
  };
  using PendingLaunches = std::map<LaunchId, Pending>;

  /// These two need mutex_.
  void write_if_whole(PendingLaunches::iterator launch);
  void write(const std::string& line);

  const std::filesystem::path path_;
  std::mutex mutex_;
  std::ofstream file_;
  std::set<std::string> notes_;
  PendingLaunches pending_;
};

}  // namespace offload::profile
