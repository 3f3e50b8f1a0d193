// What CUDA gives every kernel, for the host's compiler. It includes no system header, which keeps
// compiling quick. host_grid.hpp says how the threads run.
#include "host_abi.hpp"

#ifdef OFFLOAD_FINDING_ENTRIES
#define __global__ @entry
#define __launch_bounds__(threads, ...) @bounds threads @
#define __shared__ @shared
#else
#define __global__
#define __launch_bounds__(...)
// A launch has one thread of the host, which runs one block at a time.
#define __shared__ thread_local
#endif
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

using size_t = offload_host::Size;
using uint3 = offload_host::Triple;
static __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
static constexpr int warpSize = offload_host::kWarpSize;

namespace offload_host {
static __thread Scheduler* scheduler;
}

[[noreturn]] __noinline__ static void offload_exit_thread() {
  offload_host::scheduler->exit_thread();
  __builtin_unreachable();
}

/// Kills the context, as on a GPU.
[[noreturn]] static inline void __trap() {
  offload_host::scheduler->trap();
  __builtin_unreachable();
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

#include "host_atomics.inc"
#include "host_entry.inc"
#include "host_math.inc"
#include "host_warps.inc"
