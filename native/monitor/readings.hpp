// What a card says of itself. A reading that it lacks is absent, never 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace offload::monitor {

/// Quick to read, and free of side effects.
struct Vitals {
  /// The share of the time in which it was running something.
  std::optional<double> load_percent{};
  std::optional<std::uint64_t> memory_used_bytes{};
  std::optional<std::uint64_t> memory_total_bytes{};
  std::optional<double> temperature_celsius{};
  std::optional<double> power_watts{};
  std::optional<double> power_limit_watts{};
  std::optional<unsigned> core_mhz{};
  std::optional<unsigned> memory_mhz{};
};

/// An idle card may slow its link down, so there are both the present figures and the highest.
struct PcieLink {
  std::optional<unsigned> generation{};
  std::optional<unsigned> lanes{};
  std::optional<unsigned> most_generation{};
  std::optional<unsigned> most_lanes{};
};

/// In bytes per second, as the card sees it.
struct PcieTraffic {
  std::optional<std::uint64_t> received{};
  std::optional<std::uint64_t> sent{};
};

struct Process {
  unsigned pid = 0;
  std::optional<std::string> name{};
  /// "compute", "graphics" or "compute+graphics".
  std::optional<std::string> type{};
  std::optional<double> load_percent{};
  std::optional<std::uint64_t> memory_bytes{};
};

struct Card {
  /// For NVIDIA's cards, as in nvidia-smi. The others follow.
  unsigned index = 0;
  /// Absent if CUDA does not show the card to this process.
  std::optional<unsigned> cuda_index{};
  std::string vendor{};
  std::optional<std::string> name{};
  std::optional<std::string> uuid{};
  /// Such as "0000:03:00.0".
  std::optional<std::string> pci_address{};
  Vitals vitals{};
  PcieTraffic traffic{};
  /// By pid.
  std::optional<std::vector<Process>> processes{};
};

}  // namespace offload::monitor
