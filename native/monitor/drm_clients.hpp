#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "device/units.hpp"
#include "monitor/readings.hpp"

namespace offload::monitor {

using TimeSource = std::function<Clock::time_point()>;

/// What the processes on one card add up to.
struct DrmUsage {
  /// That of the busiest kind of engine.
  std::optional<double> load_percent{};
  /// Absent for a card with no memory of its own.
  std::optional<std::uint64_t> card_memory_bytes{};
  std::optional<std::vector<Process>> processes{};
};

/// One opening of a card, which several descriptors and processes may share.
struct DrmClient {
  /// A group of like engines. `busy` and `clock` run in one unit: nanoseconds, or cycles.
  struct Engine {
    std::optional<std::uint64_t> busy{};
    std::optional<std::uint64_t> clock{};
    std::optional<std::uint64_t> capacity{};
    /// Since the sample before.
    std::optional<double> load_percent{};
  };

  /// The highest of those that hold it: logind keeps a copy of what it opens for a display server.
  unsigned pid = 0;
  std::map<std::string, Engine> engines{};
  bool has_card_memory = false;
  /// On the card if that has memory, and otherwise in the system's.
  std::optional<std::uint64_t> memory_bytes{};
};

/// Follows the counters in proc/PID/fdinfo, which the kernel's drm-usage-stats describes.
class DrmClients {
 public:
  DrmClients(std::filesystem::path root, TimeSource now)
      : root_(std::move(root)), now_(std::move(now)) {}

  /// Loads are measured between one call and the next.
  void sample();
  /// Whether every process on the machine could be looked at. If not, a card's sums are absent.
  [[nodiscard]] bool complete() const { return complete_; }
  /// Whether the process has /dev/kfd open. The work that it sends there is not counted.
  [[nodiscard]] bool uses_rocm(unsigned pid) const { return rocm_pids_.contains(pid); }
  /// `nodes` are the card's names in /dev/dri.
  [[nodiscard]] DrmUsage usage(const std::string& pci_address,
                               std::span<const std::string> nodes) const;

 private:
  /// By PCI address and drm-client-id.
  using Clients = std::map<std::pair<std::string, std::string>, DrmClient>;

  void sample_process(unsigned pid, const Clients& before);

  std::filesystem::path root_;
  TimeSource now_;
  Clients clients_;
  /// Nodes that are open, but whose driver is too old to count.
  std::set<std::string> uncounted_nodes_;
  std::set<unsigned> rocm_pids_;
  bool complete_ = false;
};

}  // namespace offload::monitor
