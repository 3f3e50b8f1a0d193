// CUDA's functions of numbers.

#define OFFLOAD_MATH_1(name)                                           \
  static inline double name(double x) { return __builtin_##name(x); }  \
  static inline float name(float x) { return __builtin_##name##f(x); } \
  static inline float name##f(float x) { return __builtin_##name##f(x); }
#define OFFLOAD_MATH_2(name)                                                       \
  static inline double name(double x, double y) { return __builtin_##name(x, y); } \
  static inline float name(float x, float y) { return __builtin_##name##f(x, y); } \
  static inline float name##f(float x, float y) { return __builtin_##name##f(x, y); }
OFFLOAD_MATH_1(sqrt)
OFFLOAD_MATH_1(fabs)
OFFLOAD_MATH_1(floor)
OFFLOAD_MATH_1(ceil)
OFFLOAD_MATH_1(exp)
OFFLOAD_MATH_1(log)
OFFLOAD_MATH_1(sin)
OFFLOAD_MATH_1(cos)
OFFLOAD_MATH_2(pow)
OFFLOAD_MATH_2(fmin)
OFFLOAD_MATH_2(fmax)

template <class A, class B>
auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) {
  return b > a || a != a ? b : a;
}

static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
static inline int __ffs(int bits) { return __builtin_ffs(bits); }
static inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
static inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
static inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }
