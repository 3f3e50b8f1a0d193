#include "cli/profile/busy_time.hpp"

#include <algorithm>

#include "device/units.hpp"

namespace offload::cli::profiling {

void BusyTime::add(std::int64_t start_ns, std::int64_t ns) {
  std::int64_t end_ns = 0;
  if (ns > 0 && start_ns >= 0 && !__builtin_add_overflow(start_ns, ns, &end_ns))
    intervals_.emplace_back(start_ns, end_ns);
}

void BusyTime::add(const BusyTime& other) {
  intervals_.insert(intervals_.end(), other.intervals_.begin(), other.intervals_.end());
  apart_ms_ += other.apart_ms_;
}

double BusyTime::ms() const {
  auto in_order = intervals_;
  std::ranges::sort(in_order);
  std::int64_t busy_ns = 0;
  std::int64_t reached = 0;
  for (const auto& [start, end] : in_order) {
    busy_ns += std::max(end, reached) - std::max(start, reached);
    reached = std::max(end, reached);
  }
  return in_ms(std::chrono::nanoseconds(busy_ns)) + apart_ms_;
}

}  // namespace offload::cli::profiling
