#include <emmintrin.h>

#include <algorithm>
#include <vector>

#include "math/reciprocals.hpp"

namespace offload::math {
namespace {

constexpr int kMantissaBits = 23;
// Intel's processors look at 11 bits, and AMD's at 12.
constexpr int kFewestLeadingBits = 11;
constexpr int kMostLeadingBits = 13;

/// For four mantissas in a row.
__m128i reciprocals_from(int mantissa) {
  const __m128i floats =
      _mm_add_epi32(_mm_set1_epi32(0x3F800000 + mantissa), _mm_set_epi32(3, 2, 1, 0));
  return _mm_castps_si128(_mm_rcp_ps(_mm_castsi128_ps(floats)));
}

/// Empty unless every mantissa has the answer of its leading bits.
std::vector<std::uint32_t> tabulate(int leading_bits) {
  std::vector<std::uint32_t> table;
  const int stride = 1 << (kMantissaBits - leading_bits);
  for (int start = 0; start < 1 << kMantissaBits; start += stride) {
    const __m128i first = _mm_shuffle_epi32(reciprocals_from(start), 0);
    for (int mantissa = start; mantissa < start + stride; mantissa += 4) {
      if (_mm_movemask_epi8(_mm_cmpeq_epi32(reciprocals_from(mantissa), first)) != 0xFFFF)
        return {};
    }
    table.push_back(static_cast<std::uint32_t>(_mm_cvtsi128_si32(first)));
  }
  return table;
}

}  // namespace

std::span<const std::uint32_t> reciprocal_table() {
  // In the library's own image, which is where a routine's tables may lie.
  static std::uint32_t table[1 << kMostLeadingBits];  // NOLINT(modernize-avoid-c-arrays)
  static const std::size_t size = [] {
    std::vector<std::uint32_t> found;
    for (int bits = kFewestLeadingBits; bits <= kMostLeadingBits && found.empty(); ++bits)
      found = tabulate(bits);
    std::ranges::copy(found, table);
    return found.size();
  }();
  return {table, size};
}

}  // namespace offload::math
