// CUDA's barriers, votes and shuffles. host_rendezvous.hpp has their rules.

#define OFFLOAD_WAIT(operation, ...) \
  offload_host::scheduler->wait({offload_host::Operation::operation, __VA_ARGS__})

static inline void __syncthreads() { OFFLOAD_WAIT(kBarrier); }
static inline int __syncthreads_count(int vote) { return OFFLOAD_WAIT(kBarrierCount, 0, !!vote); }
static inline int __syncthreads_and(int vote) { return OFFLOAD_WAIT(kBarrierAnd, 0, !!vote); }
static inline int __syncthreads_or(int vote) { return OFFLOAD_WAIT(kBarrierOr, 0, !!vote); }

static inline void __syncwarp(unsigned mask = ~0U) { OFFLOAD_WAIT(kSyncWarp, mask); }
static inline int __any_sync(unsigned mask, int vote) { return OFFLOAD_WAIT(kAny, mask, !!vote); }
static inline int __all_sync(unsigned mask, int vote) { return OFFLOAD_WAIT(kAll, mask, !!vote); }
static inline unsigned __ballot_sync(unsigned mask, int vote) {
  return OFFLOAD_WAIT(kBallot, mask, !!vote);
}
static inline unsigned __activemask(unsigned line = __builtin_LINE()) {
  return OFFLOAD_WAIT(kActiveMask, 0, line);
}

// The product has the type that CUDA's overloads give: a short is promoted, and a pointer refused.
#define OFFLOAD_SHUFFLE(name, operation)                                            \
  template <class T>                                                                \
  auto name(unsigned mask, T value, unsigned selector, unsigned width = warpSize) { \
    decltype(value * 1) promoted = value;                                           \
    static_assert(sizeof promoted == 4 || sizeof promoted == 8);                    \
    offload_host::Bits bits = 0;                                                    \
    __builtin_memcpy(&bits, &promoted, sizeof promoted);                            \
    bits = OFFLOAD_WAIT(operation, mask, bits, sizeof promoted, selector, width);   \
    __builtin_memcpy(&promoted, &bits, sizeof promoted);                            \
    return promoted;                                                                \
  }
OFFLOAD_SHUFFLE(__shfl_sync, kShuffle)
OFFLOAD_SHUFFLE(__shfl_up_sync, kShuffleUp)
OFFLOAD_SHUFFLE(__shfl_down_sync, kShuffleDown)
OFFLOAD_SHUFFLE(__shfl_xor_sync, kShuffleXor)
