// What the functions of java_math.hpp are made of: a double's bits, and sums of two doubles.
#pragma once

namespace java::math::detail {

using Bits = unsigned long long;

#ifdef __CUDA_ARCH__
__device__ inline double fma(double a, double b, double c) { return __fma_rn(a, b, c); }
__device__ inline double sqrt(double x) { return __dsqrt_rn(x); }
__device__ inline double abs(double x) { return ::fabs(x); }
__device__ inline int high_word(double x) { return __double2hiint(x); }
__device__ inline int low_word(double x) { return __double2loint(x); }
__device__ inline double from_words(int high, int low) { return __hiloint2double(high, low); }
__device__ inline Bits multiply_high(Bits a, Bits b) { return __umul64hi(a, b); }
#else
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline double sqrt(double x) { return __builtin_sqrt(x); }
inline double abs(double x) { return __builtin_fabs(x); }
inline int high_word(double x) { return static_cast<int>(__builtin_bit_cast(Bits, x) >> 32); }
inline int low_word(double x) { return static_cast<int>(__builtin_bit_cast(Bits, x)); }
inline double from_words(int high, int low) {
  return __builtin_bit_cast(double, static_cast<Bits>(high) << 32 | static_cast<unsigned>(low));
}
inline Bits multiply_high(Bits a, Bits b) { return static_cast<__uint128_t>(a) * b >> 64; }
#endif

// High words. Tests on them cost a GPU less than comparisons of doubles.
constexpr int kExponentUnit = 1 << 20;
constexpr int kOneWord = 1023 * kExponentUnit;
constexpr int kInfinityWord = 2047 * kExponentUnit;

__device__ inline double infinity() { return from_words(kInfinityWord, 0); }
__device__ inline double not_a_number() { return from_words(kInfinityWord | kExponentUnit / 2, 0); }
__device__ inline int magnitude_word(double x) { return high_word(x) & 0x7fffffff; }
__device__ inline bool is_finite(double x) { return magnitude_word(x) < kInfinityWord; }

/// Whether |x| < 2^exponent, which a NaN is not.
__device__ inline bool is_below(double x, int exponent) {
  return magnitude_word(x) < kOneWord + exponent * kExponentUnit;
}

__device__ inline bool is_positive_normal(double x) {
  return static_cast<unsigned>(high_word(x)) - kExponentUnit < kInfinityWord - kExponentUnit;
}

__device__ inline double negate_if(bool negate, double x) {
  return from_words(high_word(x) ^ (negate ? ~0x7fffffff : 0), low_word(x));
}

__device__ inline bool has_sign(double x) { return high_word(x) < 0; }

/// x * 2^exponent, where both x and the result are normal.
__device__ inline double scale(double x, int exponent) {
  return from_words(high_word(x) + exponent * kExponentUnit, low_word(x));
}

__device__ inline double power_of_two(int exponent) { return scale(1, exponent); }

/// The integer nearest to a product, which must be below 2^51.
struct Nearest {
  __device__ Nearest(double a, double b) {
    constexpr double kNoFraction = 0x1.8p52;
    const double shifted = fma(a, b, kNoFraction);
    value = shifted - kNoFraction;
    low_bits = low_word(shifted);
  }

  double value;
  int low_bits;
};

__device__ inline double horner(double, double constant) { return constant; }

template <class... Higher>
__device__ inline double horner(double x, double constant, Higher... higher) {
  return fma(horner(x, higher...), x, constant);
}

/// The number high + low. It is tight if `low` is within about an ulp of `high`.
struct Pair {
  double high;
  double low = 0;
};

__device__ inline double rounded(Pair a) { return a.high + a.low; }
__device__ inline Pair operator-(Pair a) { return {-a.high, -a.low}; }

/// Exact if `large` is a multiple of the ulp of `small`, as it is where it is no smaller.
__device__ inline Pair ordered_sum(double large, double small) {
  const double high = large + small;
  return {high, (large - high) + small};
}

__device__ inline Pair tight(Pair a) { return ordered_sum(a.high, a.low); }

__device__ inline Pair ordered_sum(Pair large, Pair small) {
  const Pair sum = ordered_sum(large.high, small.high);
  return {sum.high, sum.low + (large.low + small.low)};
}

/// a * b + c, where the product is at most half of c.
__device__ inline Pair small_product_plus(double a, double b, double c) {
  const double high = fma(a, b, c);
  return {high, fma(a, b, c - high)};
}

__device__ inline Pair small_product_plus(Pair a, Pair b, double c) {
  const Pair sum = small_product_plus(a.high, b.high, c);
  return {sum.high, fma(a.high, b.low, fma(a.low, b.high, sum.low))};
}

__device__ inline Pair product(double a, double b) {
  const double high = a * b;
  return {high, fma(a, b, -high)};
}

/// One of the two must be tight.
__device__ inline Pair product(Pair a, Pair b) {
  const Pair highs = product(a.high, b.high);
  return {highs.high, fma(a.high, b.low, fma(a.low, b.high, highs.low))};
}

/// Both must be tight, and far from overflow and underflow.
__device__ inline Pair quotient(Pair a, Pair b) {
  const double inverse = 1 / b.high;
  const double high = a.high * inverse;
  return {high, fma(-high, b.low, fma(-high, b.high, a.high) + a.low) * inverse};
}

/// A power of two that brings a magnitude to where its square neither overflows nor underflows.
__device__ inline int taming_exponent(double x) {
  return is_below(x, -300) ? 700 : is_below(x, 300) ? 0 : -700;
}

}  // namespace java::math::detail
