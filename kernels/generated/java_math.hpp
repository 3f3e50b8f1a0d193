// The operations of a math::Routine, which is the JVM's own machine code for a function of Math in
// another form. Kernels run them, and so does the library, to compare a routine with the JVM.
// Each takes two words and gives one, whatever the words stand for.
#pragma once

#ifndef JAVA_FUNCTION
#define JAVA_FUNCTION inline
#endif

namespace java::machine {

using Word = unsigned long long;

/// What a routine returns on a path that was not translated. Should it ever be a real result, the
/// JVM merely runs that call.
inline constexpr Word kNoAnswer = 0x7FF00FF10AD00001;

// clang-format off
#ifdef __CUDA_ARCH__
JAVA_FUNCTION double real(Word a) { return __longlong_as_double(a); }
JAVA_FUNCTION float single(Word a) { return __uint_as_float(a); }
JAVA_FUNCTION Word word(double x) { return __double_as_longlong(x); }
JAVA_FUNCTION Word word(float x) { return __float_as_uint(x); }
JAVA_FUNCTION Word real_root(Word a, Word) { return word(__dsqrt_rn(real(a))); }
JAVA_FUNCTION Word real_round(Word a, Word) { return word(::rint(real(a))); }
JAVA_FUNCTION Word highest_bit(Word a, Word) { return 63 - __clzll(a | 1); }
JAVA_FUNCTION Word long_to_real(Word a, Word) { return word(double(kept_apart(jlong(a)))); }
#else
JAVA_FUNCTION double real(Word a) { return __builtin_bit_cast(double, a); }
JAVA_FUNCTION float single(Word a) { return __builtin_bit_cast(float, static_cast<unsigned>(a)); }
JAVA_FUNCTION Word word(double x) { return __builtin_bit_cast(Word, x); }
JAVA_FUNCTION Word word(float x) { return __builtin_bit_cast(unsigned, x); }
JAVA_FUNCTION Word real_root(Word a, Word) { return word(__builtin_sqrt(real(a))); }
JAVA_FUNCTION Word real_round(Word a, Word) { return word(__builtin_rint(real(a))); }
JAVA_FUNCTION Word highest_bit(Word a, Word) { return static_cast<Word>(63 - __builtin_clzll(a | 1)); }
JAVA_FUNCTION Word long_to_real(Word a, Word) { return word(static_cast<double>(static_cast<long long>(a))); }
#endif

JAVA_FUNCTION long long with_sign(Word a) { return static_cast<long long>(a); }

JAVA_FUNCTION Word copy(Word a, Word) { return a; }
JAVA_FUNCTION Word plus(Word a, Word b) { return a + b; }
JAVA_FUNCTION Word minus(Word a, Word b) { return a - b; }
JAVA_FUNCTION Word times(Word a, Word b) { return a * b; }
JAVA_FUNCTION Word both(Word a, Word b) { return a & b; }
JAVA_FUNCTION Word either(Word a, Word b) { return a | b; }
JAVA_FUNCTION Word differ(Word a, Word b) { return a ^ b; }
JAVA_FUNCTION Word left(Word a, Word by) { return by < 64 ? a << by : 0; }
JAVA_FUNCTION Word right(Word a, Word by) { return by < 64 ? a >> by : 0; }
JAVA_FUNCTION Word signed_right(Word a, Word by) { return static_cast<Word>(with_sign(a) >> (by < 64 ? by : 63)); }
JAVA_FUNCTION Word sign_extend(Word a, Word bits) { return signed_right(a << (64 - bits), 64 - bits); }
JAVA_FUNCTION Word equal(Word a, Word b) { return a == b ? 1 : 0; }
JAVA_FUNCTION Word below(Word a, Word b) { return a < b ? 1 : 0; }
JAVA_FUNCTION Word less(Word a, Word b) { return with_sign(a) < with_sign(b) ? 1 : 0; }

JAVA_FUNCTION Word real_plus(Word a, Word b) { return word(real(a) + real(b)); }
JAVA_FUNCTION Word real_minus(Word a, Word b) { return word(real(a) - real(b)); }
JAVA_FUNCTION Word real_times(Word a, Word b) { return word(real(a) * real(b)); }
JAVA_FUNCTION Word real_over(Word a, Word b) { return word(real(a) / real(b)); }
JAVA_FUNCTION Word single_times(Word a, Word b) { return word(single(a) * single(b)); }
JAVA_FUNCTION Word int_to_real(Word a, Word) { return word(static_cast<double>(static_cast<int>(a))); }

// These three hold if either is a NaN.
JAVA_FUNCTION Word real_below(Word a, Word b) { return real(a) >= real(b) ? 0 : 1; }
JAVA_FUNCTION Word real_equal(Word a, Word b) { return real(a) < real(b) || real(a) > real(b) ? 0 : 1; }
JAVA_FUNCTION Word unordered(Word a, Word b) { return real(a) < real(b) || real(a) >= real(b) ? 0 : 1; }
// clang-format on

// On x86, whatever does not fit becomes the lowest integer.
JAVA_FUNCTION Word real_to_int(Word a, Word) {
  const bool fits = real(a) > -0x1p31 && real(a) < 0x1p31;
  return fits ? static_cast<unsigned>(static_cast<int>(real(a))) : 1U << 31;
}

JAVA_FUNCTION Word real_to_long(Word a, Word) {
  const bool fits = real(a) > -0x1p63 && real(a) < 0x1p63;
  return fits ? static_cast<Word>(static_cast<long long>(real(a))) : 1ULL << 63;
}

/// As rcpps. `of_mantissa` is the processor's answer for the float's mantissa, between 1 and 2.
JAVA_FUNCTION Word reciprocal(Word a, Word of_mantissa) {
  const auto bits = static_cast<unsigned>(a);
  const unsigned sign = bits & 0x80000000U;
  const unsigned exponent = bits & 0x7F800000U;
  if (exponent == 0) return sign | 0x7F800000U;
  if (bits - sign > 0x7F800000U) return bits | 0x400000U;
  const auto scaled = static_cast<int>(static_cast<unsigned>(of_mantissa) + 0x3F800000U - exponent);
  return scaled < 0x800000 ? sign : sign | static_cast<unsigned>(scaled);
}

template <class Table>
JAVA_FUNCTION bool holds(const Table& table, Word offset) {
  return offset < sizeof table && offset % sizeof *table == 0;
}

JAVA_FUNCTION bool is_answer(double result) { return word(result) != kNoAnswer; }

}  // namespace java::machine
