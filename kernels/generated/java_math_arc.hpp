// asin, acos, atan and atan2, all as the angle of a point, which is a multiple of pi / 4 plus
// atan s with |s| <= tan(pi / 8).
#pragma once

#include "java_math_constants.hpp"

namespace java::math {
namespace detail {

/// The angle of (x, y), or of (-x, y) if `leftward`. Both are tight, not negative and far from
/// overflow, and one is far from underflow.
__device__ inline double angle_of(Pair x, Pair y, bool leftward) {
  const bool steep = y.high > x.high;
  Pair run = steep ? y : x;
  Pair rise = steep ? x : y;
  const bool diagonal = rise.high > kTanEighthPi * run.high;
  if (diagonal) {
    const Pair difference = tight(ordered_sum(-run, rise));
    run = ordered_sum(run, rise);
    rise = difference;
  }
  const Pair s = quotient(rise, run);
  const double square = s.high * s.high;
  const Pair atan{s.high, fma(square, fma(s.high, atan_tail(square), -s.low), s.low)};

  // kHalfPi ends in three zero bits, so these multiples of it are exact.
  const double right_angles = diagonal ? (leftward ? 1.5 : 0.5) : steep ? 1 : leftward ? 2 : 0;
  const Pair base{right_angles * kHalfPi, right_angles * kHalfPiLow};
  return rounded(ordered_sum(base, steep != leftward ? -atan : atan));
}

/// sqrt(1 - x^2), which is a NaN for |x| > 1.
__device__ inline Pair other_leg(double x) {
  const Pair square = tight(ordered_sum(Pair{1}, -product(x, x)));
  const double root = sqrt(square.high);
  return {root, root == 0 ? 0 : (fma(-root, root, square.high) + square.low) / (2 * root)};
}

}  // namespace detail

__device__ inline double asin(double x) {
  using namespace detail;
  if (is_below(x, -27)) return x;
  return negate_if(has_sign(x), angle_of(other_leg(x), {detail::abs(x)}, false));
}

__device__ inline double acos(double x) {
  using namespace detail;
  return angle_of({detail::abs(x)}, other_leg(x), has_sign(x));
}

__device__ inline double atan(double x) {
  using namespace detail;
  const double rise = detail::abs(x);
  return negate_if(has_sign(x), angle_of({1}, {rise > 0x1p60 ? 0x1p60 : rise}, false));
}

__device__ inline double atan2(double y, double x) {
  using namespace detail;
  double run = detail::abs(x);
  double rise = detail::abs(y);
  if (x != x || y != y) return not_a_number();
  if (!is_finite(x) || !is_finite(y)) {
    run = is_finite(x) ? 0 : 1;
    rise = is_finite(y) ? 0 : 1;
  }
  if (rise == 0) run = 1;
  // So flat an angle is its tangent, and may underflow.
  if (!has_sign(x) && rise * 0x1p60 < run) return negate_if(has_sign(y), rise / run);
  const double factor = power_of_two(taming_exponent(run > rise ? run : rise));
  return negate_if(has_sign(y), angle_of({run * factor}, {rise * factor}, has_sign(x)));
}

}  // namespace java::math
