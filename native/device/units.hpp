#pragma once

#include <chrono>
#include <cstddef>

namespace offload {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

using Clock = std::chrono::steady_clock;
using Nanos = std::chrono::duration<double, std::nano>;
using Millis = std::chrono::duration<double, std::milli>;

constexpr std::size_t divide_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

constexpr double in_ms(Nanos time) { return Millis(time).count(); }

constexpr double in_mib(std::size_t bytes) { return static_cast<double>(bytes) / kMiB; }

}  // namespace offload
