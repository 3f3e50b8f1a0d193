#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "offload/sort.hpp"

namespace offload::bench {

/// Times are medians in milliseconds, host array to host array; the link's is its best.
struct Row {
  std::size_t count;
  double offload_ms;
  Phases phases;
  double link_ms;
  double thrust_ms;
  double vqsort_ms;
};

/// One type and distribution, by rising size.
struct Series {
  std::string type;
  std::string distribution;
  std::vector<Row> rows;

  /// The size from which the GPU beats vqsort, interpolated; none if it loses at the largest size.
  [[nodiscard]] std::optional<std::size_t> crossover() const;
};

class Bench {
 public:
  Bench(int runs, std::uint64_t seed);

  /// Throws if a result is wrong, or if a call did not run on the GPU.
  Series measure(const std::string& type, const std::string& distribution,
                 const std::vector<std::size_t>& counts);

 private:
  template <class Key>
  Row measure_row(const std::string& distribution, std::size_t count);
  double cached_link_ms(std::size_t bytes);

  int runs_;
  std::uint64_t seed_;
  Sorter gpu_{Options{.mode = Mode::kEnforce}};
  Sorter cpu_{Options{.mode = Mode::kOff}};
  std::map<std::size_t, double> link_ms_;
};

}  // namespace offload::bench
