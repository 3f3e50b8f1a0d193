// Java's arithmetic. It is compiled with no contraction to fused multiply-adds and no flush to
// zero, so the floating-point operators are Java's as they stand.
#pragma once

#define JAVA_FUNCTION __device__ __forceinline__

// CUDA's function on a GPU, and the compiler's own on the host test device.
#ifdef __CUDA_ARCH__
#define JAVA_LIBM(name) ::name
#else
#define JAVA_LIBM(name) __builtin_##name
#endif

namespace java {

using jboolean = signed char;
using jbyte = signed char;
using jchar = unsigned short;
using jshort = short;
using jint = int;
using jlong = long long;
using jfloat = float;
using jdouble = double;

template <class T>
inline constexpr bool kIsReal = T(0.5) != T(0);
template <class T>
inline constexpr int kBits = sizeof(T) * 8;

/// Integers wrap, which C++ grants only to unsigned ones.
JAVA_FUNCTION unsigned wrapping(jint x) { return x; }
JAVA_FUNCTION unsigned long long wrapping(jlong x) { return x; }
JAVA_FUNCTION jfloat wrapping(jfloat x) { return x; }
JAVA_FUNCTION jdouble wrapping(jdouble x) { return x; }

template <class To, class From>
JAVA_FUNCTION To same_bits(From from) {
  union {
    From from;
    To to;
  } both{from};
  return both.to;
}

/// Changes nothing. Without it ptxas 13.0 can join the conversions on either side of a change of
/// type, as if the bits were the number: `(long) floatToIntBits(b ? 1 : 0)` came out as 1.
JAVA_FUNCTION jint kept_apart(jint bits) {
#ifdef __CUDA_ARCH__
  asm("prmt.b32 %0, %0, 0, 0x3210;" : "+r"(bits));
#endif
  return bits;
}
JAVA_FUNCTION jlong kept_apart(jlong bits) {
  return jlong(wrapping(jlong(kept_apart(jint(bits >> 32)))) << 32 |
               wrapping(kept_apart(jint(bits))));
}

JAVA_FUNCTION jint to_bits(jfloat x) { return kept_apart(same_bits<jint>(x)); }
JAVA_FUNCTION jlong to_bits(jdouble x) { return kept_apart(same_bits<jlong>(x)); }
JAVA_FUNCTION jfloat from_bits(jint x) { return same_bits<jfloat>(kept_apart(x)); }
JAVA_FUNCTION jdouble from_bits(jlong x) { return same_bits<jdouble>(kept_apart(x)); }

// clang-format off
template <class T> JAVA_FUNCTION T add(T a, T b) { return T(wrapping(a) + wrapping(b)); }
template <class T> JAVA_FUNCTION T sub(T a, T b) { return T(wrapping(a) - wrapping(b)); }
template <class T> JAVA_FUNCTION T mul(T a, T b) { return T(wrapping(a) * wrapping(b)); }
template <class T> JAVA_FUNCTION T neg(T a) { return T(-wrapping(a)); }
template <class T> JAVA_FUNCTION T bit_and(T a, T b) { return a & b; }
template <class T> JAVA_FUNCTION T bit_or(T a, T b) { return a | b; }
template <class T> JAVA_FUNCTION T bit_xor(T a, T b) { return a ^ b; }

// Only the low bits of a count matter.
template <class T> JAVA_FUNCTION T shl(T a, jint by) { return T(wrapping(a) << (by & (kBits<T> - 1))); }
template <class T> JAVA_FUNCTION T shr(T a, jint by) { return a >> (by & (kBits<T> - 1)); }
template <class T> JAVA_FUNCTION T ushr(T a, jint by) { return T(wrapping(a) >> (by & (kBits<T> - 1))); }

template <class T> JAVA_FUNCTION jint compare_nan_less(T a, T b) { return a > b ? 1 : a == b ? 0 : -1; }
template <class T> JAVA_FUNCTION jint compare_nan_greater(T a, T b) { return a < b ? -1 : a == b ? 0 : 1; }
JAVA_FUNCTION jint compare(jlong a, jlong b) { return compare_nan_less(a, b); }
template <class T> JAVA_FUNCTION bool is_not_zero(T x) { return x != 0; }
JAVA_FUNCTION bool is_zero(jint x) { return x == 0; }
template <class T> JAVA_FUNCTION bool equal(T a, T b) { return a == b; }
template <class T> JAVA_FUNCTION bool less(T a, T b) { return a < b; }
template <class T> JAVA_FUNCTION bool less_or_equal(T a, T b) { return a <= b; }
template <class T> JAVA_FUNCTION T select(jint condition, T a, T b) { return condition != 0 ? a : b; }
// clang-format on

/// MIN_VALUE / -1 wraps. An integer divisor has been checked for zero.
template <class T>
JAVA_FUNCTION T div(T a, T b) {
  return !kIsReal<T> && b == -1 ? neg(a) : a / b;
}

template <class T>
JAVA_FUNCTION T rem(T a, T b) {
  return b == -1 ? 0 : a % b;
}
JAVA_FUNCTION jfloat rem(jfloat a, jfloat b) { return JAVA_LIBM(fmodf)(a, b); }
JAVA_FUNCTION jdouble rem(jdouble a, jdouble b) { return JAVA_LIBM(fmod)(a, b); }

/// From floating point it saturates, and NaN gives 0.
template <class To, class From>
JAVA_FUNCTION To to_integer(From x) {
  if constexpr (kIsReal<From>) {
    const To lowest = shl(To(1), -1);
    if (x != x) return 0;
    if (x <= From(lowest)) return lowest;
    if (x >= -From(lowest)) return ~lowest;
  }
  return To(x);
}

// clang-format off
template <class T> JAVA_FUNCTION jint to_int(T x) { return to_integer<jint>(x); }
template <class T> JAVA_FUNCTION jlong to_long(T x) { return to_integer<jlong>(x); }
template <class T> JAVA_FUNCTION jfloat to_float(T x) { return jfloat(x); }
template <class T> JAVA_FUNCTION jdouble to_double(T x) { return jdouble(x); }
// clang-format on
JAVA_FUNCTION jint to_byte(jint x) { return jbyte(x); }
JAVA_FUNCTION jint to_char(jint x) { return jchar(x); }
JAVA_FUNCTION jint to_short(jint x) { return jshort(x); }

template <class T>
JAVA_FUNCTION T absolute(T x) {
  return x < 0 ? neg(x) : x;
}
JAVA_FUNCTION jfloat absolute(jfloat x) { return JAVA_LIBM(fabsf)(x); }
JAVA_FUNCTION jdouble absolute(jdouble x) { return JAVA_LIBM(fabs)(x); }

/// A NaN wins, and -0.0 is less than 0.0.
template <class T>
JAVA_FUNCTION T least(T a, T b) {
  if constexpr (kIsReal<T>) {
    if (a == b) return from_bits(to_bits(a) | to_bits(b));
  }
  return a != a || a < b ? a : b;
}

template <class T>
JAVA_FUNCTION T greatest(T a, T b) {
  if constexpr (kIsReal<T>) {
    if (a == b) return from_bits(to_bits(a) & to_bits(b));
  }
  return a != a || a > b ? a : b;
}

JAVA_FUNCTION jdouble square_root(jdouble x) { return JAVA_LIBM(sqrt)(x); }
JAVA_FUNCTION jdouble round_down(jdouble x) { return JAVA_LIBM(floor)(x); }
JAVA_FUNCTION jdouble round_up(jdouble x) { return JAVA_LIBM(ceil)(x); }
JAVA_FUNCTION jdouble round_to_even(jdouble x) { return JAVA_LIBM(rint)(x); }
JAVA_FUNCTION jdouble nearest_remainder(jdouble a, jdouble b) { return JAVA_LIBM(remainder)(a, b); }

JAVA_FUNCTION jfloat fused_multiply_add(jfloat a, jfloat b, jfloat c) {
  return JAVA_LIBM(fmaf)(a, b, c);
}
JAVA_FUNCTION jdouble fused_multiply_add(jdouble a, jdouble b, jdouble c) {
  return JAVA_LIBM(fma)(a, b, c);
}

#ifdef __CUDA_ARCH__
JAVA_FUNCTION jlong multiply_high(jlong a, jlong b) { return __mul64hi(a, b); }
JAVA_FUNCTION jint bit_count(jint x) { return __popc(x); }
JAVA_FUNCTION jint bit_count(jlong x) { return __popcll(x); }
JAVA_FUNCTION jint leading_zeros(jint x) { return __clz(x); }
JAVA_FUNCTION jint leading_zeros(jlong x) { return __clzll(x); }
#else
JAVA_FUNCTION jlong multiply_high(jlong a, jlong b) { return jlong(__int128(a) * b >> 64); }
JAVA_FUNCTION jint bit_count(jint x) { return __builtin_popcount(x); }
JAVA_FUNCTION jint bit_count(jlong x) { return __builtin_popcountll(x); }
JAVA_FUNCTION jint leading_zeros(jint x) { return x == 0 ? 32 : __builtin_clz(x); }
JAVA_FUNCTION jint leading_zeros(jlong x) { return x == 0 ? 64 : __builtin_clzll(x); }
#endif

template <class T>
JAVA_FUNCTION jint trailing_zeros(T x) {
  return bit_count(T(~x & sub(x, T(1))));
}

/// The order of Arrays.sort, in which -0.0 comes before 0.0, and NaNs last.
template <class T>
JAVA_FUNCTION bool sorts_before(T a, T b) {
  if constexpr (kIsReal<T>) {
    if (a == b) return to_bits(a) < to_bits(b);
  }
  return a < b || (a == a && b != b);
}

}  // namespace java
