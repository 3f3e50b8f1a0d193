// Numbers as people read them.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/table.hpp"

namespace offload::cli::profiling {

/// Such as "1,048,576".
template <class Number>
std::string count_text(Number count) {
  return count < 1 ? "0" : fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(count)));
}

/// Such as "1 call" or "2 calls".
inline std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

inline std::string percent_text(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", *share * 100) : kNotAvailable;
}

/// To three digits, in µs, ms or s.
inline std::string time_text(double ms) {
  if (ms < 5e-6) return "0";  // Such as what is left of a difference of doubles.
  const auto in = [](double value, const char* unit) {
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
  };
  return ms < 0.9995 ? in(ms * 1000, "µs") : ms < 999.5 ? in(ms, "ms") : in(ms / 1000, "s");
}

}  // namespace offload::cli::profiling
