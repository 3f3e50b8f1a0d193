// The logarithms, all from ln(2^k (1 + f)) = k ln 2 + 2 atanh(f / (2 + f)).
#pragma once

#include "java_math_constants.hpp"

namespace java::math {
namespace detail {

/// (1 + excess) 2^exponent, where the first factor is between about sqrt(1/2) and sqrt(2).
struct NearOne {
  double excess;
  int exponent;
};

/// Takes a positive, normal number.
__device__ inline NearOne near_one(double x) {
  constexpr int kWordOfSqrtHalf = 0x3fe6a09e;
  const int exponent = (high_word(x) - kWordOfSqrtHalf) >> 20;
  return {scale(x, -exponent) - 1, exponent};
}

/// Takes a positive, finite number.
__device__ inline NearOne any_near_one(double x) {
  const bool subnormal = high_word(x) < kExponentUnit;
  NearOne split = near_one(subnormal ? x * 0x1p54 : x);
  if (subnormal) split.exponent -= 54;
  return split;
}

/// f / (2 + f). The divisor's range is so narrow that two cubic steps beat a division.
__device__ inline Pair atanh_argument(double f) {
  const double divisor = 2 + f;
  double inverse = reciprocal_guess(divisor);
  for (int step = 0; step < 2; ++step) {
    const double error = fma(-divisor, inverse, 1);
    inverse = fma(inverse, fma(error, error, error), inverse);
  }
  const double high = f * inverse;
  return {high, fma(-high, f, fma(-2, high, f)) * inverse};
}

/// exponent * ln 2 + 2 * half, where |half| < 1/4.
__device__ inline Pair log_from_parts(int exponent, Pair half) {
  const double k = exponent;
  const double twice = 2 * half.high;
  const double high = fma(k, kLn2, twice);
  return {high, fma(2, half.low, fma(k, kLn2Low, fma(k, kLn2, -high) + twice))};
}

/// To about 57 bits, and not tight.
__device__ inline Pair logarithm(NearOne x) {
  const Pair s = atanh_argument(x.excess);
  const double square = s.high * s.high;
  const double rest = fma(square, fma(s.high, atanh_tail(square), s.low), s.low);
  return log_from_parts(x.exponent, {s.high, rest});
}

/// To about 68 bits, since pow multiplies the error by up to 745.
__device__ inline Pair long_logarithm(NearOne x) {
  const Pair s = atanh_argument(x.excess);
  Pair square = product(s.high, s.high);
  square.low = fma(2 * s.high, s.low, square.low);
  const double far_tail = atanh_far_tail(square.high);
  Pair tail = small_product_plus(square.high, far_tail, kThird);
  tail.low += fma(square.low, far_tail, kThirdLow);
  Pair atanh = small_product_plus(product(s, square), tail, s.high);
  atanh.low += s.low;
  return log_from_parts(x.exponent, atanh);
}

__device__ inline bool has_logarithm(double x) { return x > 0 && is_finite(x); }
__device__ inline double log_limit(double x) {
  return x == 0 ? -infinity() : x < 0 ? not_a_number() : x;
}

static __device__ __noinline__ double unusual_log(double x) {
  return has_logarithm(x) ? rounded(logarithm(any_near_one(x))) : log_limit(x);
}

}  // namespace detail

__device__ inline double log(double x) {
  using namespace detail;
  return is_positive_normal(x) ? rounded(logarithm(near_one(x))) : unusual_log(x);
}

__device__ inline double log10(double x) {
  using namespace detail;
  if (!has_logarithm(x)) return log_limit(x);
  return rounded(product(tight(logarithm(any_near_one(x))), {kLog10E, kLog10ELow}));
}

__device__ inline double log1p(double x) {
  using namespace detail;
  if (is_below(x, -54)) return x;
  const Pair sum = x > 1 ? ordered_sum(x, 1) : ordered_sum(1, x);
  if (!is_positive_normal(sum.high)) return log_limit(sum.high);
  const NearOne split = near_one(sum.high);
  const bool small = split.exponent == 0;
  const Pair result = logarithm({small ? x : split.excess, split.exponent});
  return result.high + (small ? result.low : result.low + sum.low / sum.high);
}

}  // namespace java::math
