// exp, expm1 and the hyperbolic functions, all from e^x = 2^k e^r with |r| <= ln(2) / 2.
#pragma once

#include "java_math_constants.hpp"

namespace java::math {
namespace detail {

/// e^x as fraction * 2^exponent, where that may not be normal. Far out, those two are garbage.
static __device__ __noinline__ double scale_near_limits(double fraction, int exponent, double x) {
  if (!(abs(x) < 750)) return x < 0 ? 0 : x + infinity();
  return scale(fraction, exponent / 2) * power_of_two(exponent - exponent / 2);
}

__device__ inline double scale_exponential(double fraction, int exponent, double x) {
  constexpr int kWordOf704 = 0x40860000;
  return magnitude_word(x) < kWordOf704 ? scale(fraction, exponent)
                                        : scale_near_limits(fraction, exponent, x);
}

/// x - k ln 2 but for kLn2Low. It is exact, as a multiple of 2^-54 below 1/2.
__device__ inline double exp_remainder(double x, Nearest k) { return fma(k.value, -kLn2, x); }

/// Monotonic in r, so that a rounded r keeps the order of arguments however close they are.
__device__ inline double exp_reduced(double r) {
  const Pair linear = ordered_sum(1, r);
  return linear.high + fma(r * r, exp_tail(r), linear.low);
}

/// e^x = (1 + excess) 2^exponent to about 60 bits of the excess, for |x| < 2^10.
struct Exponential {
  __device__ explicit Exponential(double x) {
    const Nearest k(x, kLog2E);
    const Pair r = ordered_sum(exp_remainder(x, k), k.value * -kLn2Low);
    const Pair quadratic = small_product_plus(0.5 * r.high, r.high, r.high);
    const double low = quadratic.low + fma(r.low, quadratic.high, r.low);
    excess = ordered_sum(quadratic.high, fma(r.high * r.high * r.high, expm1_tail(r.high), low));
    exponent = k.low_bits;
  }

  /// (e^x + one) / 2^exponent, where `one` is 1 or -1 and the exponent is at least -60.
  __device__ Pair fraction_plus(double one) const {
    const double scaled = one * power_of_two(exponent < 200 ? -exponent : -200);
    const Pair whole = exponent < 0 ? ordered_sum(scaled, 1) : ordered_sum(1, scaled);
    return tight(ordered_sum(whole, excess));
  }

  Pair excess;
  int exponent;
};

/// (e^x + sign e^-x) / 2, for x >= 0.
__device__ inline double mean_of_exponentials(double x, double sign) {
  if (!is_below(x, 10)) return x + infinity();
  const Exponential e(x);
  const Pair rising = ordered_sum(Pair{1}, e.excess);
  const double weight = sign * power_of_two(e.exponent < 100 ? -2 * e.exponent : -200);
  const double sum = rounded(ordered_sum(rising, quotient({weight}, rising)));
  return scale_exponential(sum, e.exponent - 1, x);
}

}  // namespace detail

__device__ inline double exp(double x) {
  using namespace detail;
  const Nearest k(x, kLog2E);
  const double r = detail::fma(k.value, -kLn2Low, exp_remainder(x, k));
  return scale_exponential(exp_reduced(r), k.low_bits, x);
}

__device__ inline double expm1(double x) {
  using namespace detail;
  if (is_below(x, -54)) return x;
  if (x < -40) return -1;
  if (!is_below(x, 10)) return x + infinity();
  const Exponential e(x);
  return scale_exponential(e.fraction_plus(-1).high, e.exponent, x);
}

__device__ inline double sinh(double x) {
  using namespace detail;
  if (is_below(x, -27)) return x;
  return negate_if(has_sign(x), mean_of_exponentials(detail::abs(x), -1));
}

__device__ inline double cosh(double x) { return detail::mean_of_exponentials(detail::abs(x), 1); }

__device__ inline double tanh(double x) {
  using namespace detail;
  if (is_below(x, -27) || x != x) return x;
  if (!is_below(x, 5)) return negate_if(has_sign(x), 1);
  const Exponential e(2 * detail::abs(x));
  return negate_if(has_sign(x), rounded(quotient(e.fraction_plus(-1), e.fraction_plus(1))));
}

}  // namespace java::math
