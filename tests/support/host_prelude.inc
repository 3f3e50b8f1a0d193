// What CUDA gives every kernel, for the host's compiler. Threads run one after another, so there
// are no barriers, shuffles or shared memory. It includes nothing, which keeps compiling quick.
#ifdef OFFLOAD_FINDING_ENTRIES
#define __global__ @entry
#define __launch_bounds__(threads, ...) @bounds threads @
#else
#define __global__
#define __launch_bounds__(...)
#endif
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

using size_t = decltype(sizeof 0);
struct uint3 {
  unsigned x, y, z;
};
static __thread uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace offload_host {
static __thread void* thread_start[5];
static __thread bool trapped;
template <class T>
struct Same {
  using Type = T;
};
}  // namespace offload_host

[[noreturn]] __noinline__ static void offload_exit_thread() {
  __builtin_longjmp(offload_host::thread_start, 1);
}

/// Kills the context, as on a GPU.
[[noreturn]] static inline void __trap() {
  offload_host::trapped = true;
  offload_exit_thread();
}

static inline void __threadfence() {}

template <class T>
T __ldg(const T* address) {
  return *address;
}

#define OFFLOAD_ATOMIC(name, result, ...)                                              \
  template <class T>                                                                   \
  T name(T* address, __VA_ARGS__) {                                                    \
    T old, updated;                                                                    \
    __atomic_load(address, &old, __ATOMIC_RELAXED);                                    \
    do updated = (result);                                                             \
    while (!__atomic_compare_exchange(address, &old, &updated, true, __ATOMIC_RELAXED, \
                                      __ATOMIC_RELAXED));                              \
    return old;                                                                        \
  }
#define OFFLOAD_OPERAND typename offload_host::Same<T>::Type
OFFLOAD_ATOMIC(atomicAdd, old + value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicAnd, old & value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicOr, old | value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicMin, value < old ? value : old, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicMax, value > old ? value : old, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicExch, value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicCAS, old == expected ? value : old, OFFLOAD_OPERAND expected,
               OFFLOAD_OPERAND value)

#define OFFLOAD_MATH_1(name)                                              \
  static inline double name(double x) { return __builtin_##name(x); }     \
  static inline float name(float x) { return __builtin_##name##f(x); }    \
  static inline float name##f(float x) { return __builtin_##name##f(x); }
#define OFFLOAD_MATH_2(name)                                                          \
  static inline double name(double x, double y) { return __builtin_##name(x, y); }    \
  static inline float name(float x, float y) { return __builtin_##name##f(x, y); }    \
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

namespace offload_host {

/// The same as HostEntry::Exported in host_module.cpp.
struct Exported {
  unsigned most_threads;
  unsigned parameter_count;
  const size_t* sizes;
  const size_t* alignments;
  bool (*run)(const unsigned* blocks, const unsigned* threads, const void* const* arguments);
};

/// The odd positions downwards, then the even ones upwards: a GPU promises no order.
static inline uint3 position(size_t turn, uint3 size) {
  const size_t odd = size_t{size.x} * size.y * size.z / 2;
  const size_t index = turn < odd ? 2 * (odd - turn) - 1 : 2 * (turn - odd);
  if (index < size.x) return {unsigned(index), 0, 0};
  return {unsigned(index % size.x), unsigned(index / size.x % size.y),
          unsigned(index / size.x / size.y)};
}

using Thread = void(const void* const* arguments);

__noinline__ static void run_thread(Thread* volatile thread, const void* const* arguments) {
  if (__builtin_setjmp(thread_start) == 0) thread(arguments);
}

static bool run_grid(Thread* thread, const unsigned* blocks, const unsigned* threads,
                     const void* const* arguments) {
  gridDim = {blocks[0], blocks[1], blocks[2]};
  blockDim = {threads[0], threads[1], threads[2]};
  trapped = false;
  for (size_t block = 0; block < size_t{blocks[0]} * blocks[1] * blocks[2]; ++block) {
    blockIdx = position(block, gridDim);
    for (unsigned turn = 0; turn < threads[0] * threads[1] * threads[2]; ++turn) {
      threadIdx = position(turn, blockDim);
      run_thread(thread, arguments);
      if (trapped) return false;
    }
  }
  return true;
}

template <size_t... kIndices>
struct Indices {};

template <auto kKernel>
struct Entry;

template <class... Parameters, void (*kKernel)(Parameters...)>
struct Entry<kKernel> {
  static constexpr size_t kSizes[] = {sizeof(Parameters)..., 0};
  static constexpr size_t kAlignments[] = {alignof(Parameters)..., 0};

  template <size_t... kIndices>
  static void call(const void* const* arguments, Indices<kIndices...>) {
    kKernel(*static_cast<const Parameters*>(arguments[kIndices])...);
  }
  static void thread(const void* const* arguments) {
    call(arguments, Indices<__integer_pack(sizeof...(Parameters))...>());
  }
  static bool run(const unsigned* blocks, const unsigned* threads, const void* const* arguments) {
    return run_grid(thread, blocks, threads, arguments);
  }
  static constexpr Exported exported(unsigned most_threads) {
    return {most_threads, sizeof...(Parameters), kSizes, kAlignments, run};
  }
};

}  // namespace offload_host

#define OFFLOAD_EXPORT(name, most_threads)                                                        \
  extern "C" __attribute__((visibility("default"))) const offload_host::Exported                  \
      offload_entry_##name = offload_host::Entry<&name>::exported(most_threads);
