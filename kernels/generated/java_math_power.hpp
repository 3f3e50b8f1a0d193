// pow, cbrt and hypot.
#pragma once

#include "java_math_exp.hpp"
#include "java_math_log.hpp"

namespace java::math {
namespace detail {

/// e^(y ln x), for a finite y. It errs by less than an ulp, so a result that fits is exact.
__device__ inline double positive_power(NearOne x, double y) {
  const Pair ln = long_logarithm(x);
  const Pair z = product(y, ln.high);
  const Nearest k(z.high, kLog2E);
  const Pair rest{exp_remainder(z.high, k), fma(k.value, -kLn2Low, fma(y, ln.low, z.low))};
  // Neighbouring results may be closer than the error, and k follows z only roughly. So k steps at
  // one exact r, chosen where the results on its two sides are in order.
  constexpr double kSeam = -0.34656;
  const bool past_seam = rounded(rest) < kSeam;
  const double r = past_seam ? (rest.high + kLn2) + (rest.low + kLn2Low) : rounded(rest);
  const int exponent = static_cast<int>(k.low_bits - (past_seam ? 1U : 0U));
  return scale_exponential(exp_reduced(r), exponent, z.high);
}

__device__ inline bool is_integer(double x) {
  return !is_below(x, 52) || (abs(x) + 0x1p52) - 0x1p52 == abs(x);
}

static __device__ __noinline__ double unusual_power(double x, double y) {
  if (y == 0) return 1;
  if (x != x || y != y) return not_a_number();
  const double base = abs(x);
  const double limit = (base > 1) == (y > 0) ? infinity() : 0;
  if (!is_finite(y)) return base == 1 ? not_a_number() : limit;
  const bool negative = has_sign(x) && is_integer(y) && abs(y) >= 1 && !is_integer(0.5 * y);
  if (!has_logarithm(base)) return negate_if(negative, limit);
  if (has_sign(x) && !is_integer(y)) return not_a_number();
  return negate_if(negative, positive_power(any_near_one(base), y));
}

}  // namespace detail

__device__ inline double pow(double x, double y) {
  using namespace detail;
  // As on the JVM. Where y is a constant, nothing else is left of the call.
  if (y == 2) return x * x;
  if (y == 0.5) return x == -infinity() ? infinity() : detail::sqrt(x + 0.0);
  if (!is_positive_normal(x) || !is_finite(y)) return unusual_power(x, y);
  return positive_power(near_one(x), y);
}

__device__ inline double cbrt(double x) {
  using namespace detail;
  using detail::fma;
  if (x == 0 || !is_finite(x)) return x;
  const bool subnormal = is_below(x, -1022);
  const double normal = detail::abs(subnormal ? x * 0x1p54 : x);
  const int biased = high_word(normal) >> 20;  // The bias is 3 * 341.
  const int thirds = biased / 3 - 341;
  const int left = biased % 3;
  const double cube = scale(normal, -3 * thirds);

  // Newton's steps towards the inverse root need no division.
  double inverse = inverse_cbrt_guess(scale(cube, -left));
  inverse *= left == 0 ? 1 : left == 1 ? kInverseCbrt2 : kInverseCbrt4;
  for (int step = 0; step < 2; ++step) {
    inverse = fma(kThird * inverse, fma(-cube * inverse, inverse * inverse, 1), inverse);
  }
  const double inverse_square = inverse * inverse;
  const double guess = cube * inverse_square;
  const Pair square = product(guess, guess);
  const double residual = fma(-guess, square.low, fma(-guess, square.high, cube));
  const double root = fma(residual, kThird * inverse_square, guess);
  return negate_if(has_sign(x), scale(root, subnormal ? thirds - 18 : thirds));
}

/// Each step is monotonic, and the three roundings add up to less than 1.25 ulps.
__device__ inline double hypot(double x, double y) {
  using namespace detail;
  const double a = detail::abs(x);
  const double b = detail::abs(y);
  if (a == infinity() || b == infinity()) return infinity();
  const int exponent = taming_exponent(a > b ? a : b);
  const double large = (a > b ? a : b) * power_of_two(exponent);
  const double small = (a > b ? b : a) * power_of_two(exponent);
  return detail::sqrt(detail::fma(large, large, small * small)) * power_of_two(-exponent);
}

}  // namespace java::math
