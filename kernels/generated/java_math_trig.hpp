// sin, cos and tan, all from x = k pi / 2 + r with |r| <= pi / 4.
#pragma once

#include "java_math_constants.hpp"

namespace java::math {
namespace detail {

/// No double is nearer than 2^-61 to a multiple of pi / 2, so `rest` must be right to 2^-122.
struct Angle {
  Pair rest;
  /// Only the two lowest bits count.
  int quadrant;
};

/// The 64 bits of kTwoOverPiDigits that follow the first `skipped`.
__device__ inline Bits two_over_pi_bits(int skipped) {
  const Bits* digits = kTwoOverPiDigits + skipped / 64;
  return digits[0] << skipped % 64 | digits[1] >> 1 >> (63 - skipped % 64);
}

/// Payne and Hanek's way: the bits of 2 / pi that only add whole turns are skipped.
static __device__ __noinline__ Angle reduce_huge(double x) {
  if (!is_finite(x)) return {{not_a_number()}, 0};
  const Bits significand = static_cast<Bits>((high_word(x) & (kExponentUnit - 1)) | kExponentUnit)
                               << 32 |
                           static_cast<unsigned>(low_word(x));
  const int skipped = (high_word(x) >> 20) - 1075 + 62;
  const Bits first = two_over_pi_bits(skipped);
  const Bits second = two_over_pi_bits(skipped + 64);
  const Bits third = two_over_pi_bits(skipped + 128);

  // x * 2 / pi modulo 4, with 126 bits after the point.
  const Bits carried = multiply_high(significand, third);
  const Bits low = significand * second + carried;
  const Bits high = significand * first + multiply_high(significand, second) + (low < carried);

  // The signed fraction, in three pieces that each fit a double.
  const double top = static_cast<double>(static_cast<long long>(high << 2) >> 12) * 0x1p-52;
  const double middle = static_cast<double>((high & 0x3ff) << 42 | low >> 22) * 0x1p-104;
  const double bottom = static_cast<double>(low & 0x3fffff) * 0x1p-126;
  Pair fraction = ordered_sum(top, middle);
  fraction.low += bottom;
  return {product(fraction, {kHalfPi, kHalfPiLow}), static_cast<int>(((high >> 61) + 1) >> 1)};
}

/// Takes x >= 0, or a NaN.
__device__ inline Angle reduce(double x) {
  if (!is_below(x, 36)) return reduce_huge(x);
  const Nearest k(x, kTwoOverPi);
  const double exact = fma(k.value, -kHalfPi, x);
  const double high = exact - k.value * kHalfPiLow;
  const double low = fma(k.value, -kHalfPiLow, exact - high);
  return {{high, fma(k.value, -kHalfPiLowest, low)}, k.low_bits};
}

__device__ inline Pair sin_reduced(Pair r) {
  const double square = r.high * r.high;
  const double slope = fma(-0.5, square, 1);
  return {r.high, fma(square * r.high, sin_tail(square), r.low * slope)};
}

__device__ inline Pair cos_reduced(Pair r) {
  const double square = r.high * r.high;
  const Pair head = small_product_plus(-0.5 * r.high, r.high, 1);
  return {head.high, fma(square * square, cos_tail(square), fma(-r.high, r.low, head.low))};
}

__device__ inline double sine(Pair rest, int quadrant) {
  return negate_if((quadrant & 2) != 0,
                   rounded((quadrant & 1) != 0 ? cos_reduced(rest) : sin_reduced(rest)));
}

}  // namespace detail

__device__ inline double sin(double x) {
  using namespace detail;
  const Angle angle = reduce(detail::abs(x));
  return negate_if(has_sign(x), sine(angle.rest, angle.quadrant & 3));
}

__device__ inline double cos(double x) {
  using namespace detail;
  const Angle angle = reduce(detail::abs(x));
  return sine(angle.rest, (angle.quadrant & 3) + 1);
}

__device__ inline double tan(double x) {
  using namespace detail;
  const Angle angle = reduce(detail::abs(x));
  const Pair sin = tight(sin_reduced(angle.rest));
  const Pair cos = tight(cos_reduced(angle.rest));
  const bool odd = (angle.quadrant & 1) != 0;
  return negate_if(odd != has_sign(x), rounded(quotient(odd ? cos : sin, odd ? sin : cos)));
}

}  // namespace java::math
