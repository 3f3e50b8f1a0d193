#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace offload::cli::profiling {

/// The time in which at least one of some calls was running.
class BusyTime {
 public:
  void add(std::int64_t start_ns, std::int64_t ns);
  /// For calls whose starts are not known.
  void add_apart(double ms) { apart_ms_ += ms; }
  void add(const BusyTime& other);

  [[nodiscard]] double ms() const;

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> intervals_;
  double apart_ms_ = 0;
};

}  // namespace offload::cli::profiling
