#pragma once

namespace offload {

/// The most that a card's memory can move. CUDA reports the clock of every kind of memory so that
/// each cycle carries two transfers.
constexpr double peak_bytes_per_second(int memory_clock_khz, int bus_width_bits) {
  return 2.0 * memory_clock_khz * 1e3 * bus_width_bits / 8;
}

}  // namespace offload
