#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "offload/decision.hpp"

namespace offload::bench {

/// The median time of one operation, and the best time of the link for the bytes that it moves.
struct FamilyRow {
  std::string operation;
  std::string type;
  std::size_t count;
  double offload_ms;
  Phases phases;
  double link_ms;
};

/// Times the operations other than a plain sort, on random keys. Throws if one did not run on the
/// GPU, or if its result differs from a sorted copy of the keys.
std::vector<FamilyRow> measure_family(const std::string& type, std::size_t count, int runs,
                                      std::uint64_t seed);

}  // namespace offload::bench
