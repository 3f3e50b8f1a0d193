#pragma once

#include <cstddef>
#include <map>

#include "heap/shelf.hpp"

namespace offload {

/// By shape, the length of the longest row in a sample of the table's elements. It has only shapes
/// with rows that may be copied but as a rule are not, and of which no two elements share one.
std::map<std::size_t, int> unshared_rows(HeapReader& heap, const LongTable& table);

}  // namespace offload
