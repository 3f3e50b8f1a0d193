// CUDA's atomics, for global and shared memory alike.

namespace offload_host {
template <class T>
struct Same {
  using Type = T;
};
}  // namespace offload_host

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
OFFLOAD_ATOMIC(atomicSub, old - value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicInc, old >= limit ? 0 : old + 1, OFFLOAD_OPERAND limit)
OFFLOAD_ATOMIC(atomicDec, old == 0 || old > limit ? limit : old - 1, OFFLOAD_OPERAND limit)
OFFLOAD_ATOMIC(atomicAnd, old& value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicOr, old | value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicXor, old ^ value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicMin, value < old ? value : old, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicMax, value > old ? value : old, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicExch, value, OFFLOAD_OPERAND value)
OFFLOAD_ATOMIC(atomicCAS, old == expected ? value : old, OFFLOAD_OPERAND expected,
               OFFLOAD_OPERAND value)

static inline void __threadfence() {}
static inline void __threadfence_block() {}
