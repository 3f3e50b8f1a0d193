// What the compiler leaves for each call to work out from its inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/analysis/polynomial.hpp"

namespace offload::compiler {

/// Its atoms are offsets among the kernel's inputs. One is an int, or an array for its length.
using InputSum = Polynomial;

/// For the element with number `i` in a range, its index lies from `stride * i + start + least` to
/// `stride * i + start + most`, apart from how far the loops move it. The code works that out in
/// ints, so it holds only where nothing wraps.
struct AffineAccess {
  struct Loop {
    /// How far an iteration moves the index.
    InputSum step;
    /// As in Iterations, and how much of that an iteration covers, which is negative downwards.
    InputSum distance;
    std::int64_t counter_step = 1;
    /// Only if some bound would let the counter wrap.
    std::optional<InputSum> bound{};

    bool operator==(const Loop&) const = default;
  };

  InputSum stride;
  std::int64_t least = 0;
  std::int64_t most = 0;
  InputSum start{};
  std::vector<Loop> loops{};
};

}  // namespace offload::compiler
