#pragma once

#include <cstdint>
#include <span>

namespace offload::math {

/// What this processor's rcpps gives for the floats from 1 up to 2, by the leading bits of their
/// mantissas. Makers differ in it, and HotSpot's logarithms with them. Empty if the answers depend
/// on too many bits for a table.
std::span<const std::uint32_t> reciprocal_table();

}  // namespace offload::math
