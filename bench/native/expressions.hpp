#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace offload::bench {

/// Medians of one elementwise call and of a loop on one core, and the best time of the link.
struct ExpressionRow {
  std::string operation;
  std::string expression;
  std::string type;
  std::size_t count;
  double offload_ms;
  double link_ms;
  double loop_ms;
};

/// Times map, zip and reduce once they are compiled. Throws if a result differs from the loop's.
std::vector<ExpressionRow> measure_expressions(const std::string& type, std::size_t count, int runs,
                                               std::uint64_t seed);

}  // namespace offload::bench
