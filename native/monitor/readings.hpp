// What a card says of itself. A reading that it lacks is absent, never 0.
#pragma once

#include <cstdint>
#include <optional>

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

}  // namespace offload::monitor
