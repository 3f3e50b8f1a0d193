#pragma once

#include <cstdint>
#include <optional>

#include "compiler/analysis/affine.hpp"

namespace offload::compiler {

// These go by constants, and by the counters of the loops round the place, as in a triangle.

/// A bound on an int.
std::int64_t greatest_value(const Affine& affine, ValueId value);
/// A bound on how often a counted loop's body runs. There is none if its counter may wrap.
std::optional<std::int64_t> most_trips(const Affine& affine, const Loop& loop);

}  // namespace offload::compiler
