// What passes between the host test device and a kernel's shared object. Both sides include it.
#pragma once

namespace offload_host {

using Size = decltype(sizeof 0);
using Bits = unsigned long long;

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMostSharedBytes = 227 * 1024;

struct Triple {
  unsigned x, y, z;
};

enum class Operation : unsigned char {
  kBarrier,
  kBarrierCount,
  kBarrierAnd,
  kBarrierOr,
  kActiveMask,
  kSyncWarp,
  kBallot,
  kAny,
  kAll,
  kShuffle,
  kShuffleUp,
  kShuffleDown,
  kShuffleXor,
};

/// One thread's part in an operation of several.
struct Request {
  Operation operation = Operation::kBarrier;
  unsigned mask = 0;
  /// A predicate, the value to shuffle, or the line that asks for the active mask.
  Bits value = 0;
  unsigned value_bytes = 0;
  /// A shuffle's source lane, distance or lane mask.
  unsigned selector = 0;
  unsigned width = kWarpSize;
};

class Scheduler {
 public:
  /// Returns the operation's result, once the other threads have come to it.
  virtual Bits wait(const Request& request) = 0;
  /// Neither of these returns.
  virtual void exit_thread() = 0;
  virtual void trap() = 0;

 protected:
  ~Scheduler() = default;
};

/// The shared object's variables, for the host's thread that asks.
struct Variables {
  Triple* thread_index;
  Triple* block_index;
  Triple* block_size;
  Triple* grid_size;
  Scheduler** scheduler;
  /// kMostSharedBytes long, or null if no kernel declares any.
  char* dynamic_shared;
};

/// One for each `extern "C" __global__` function.
struct Exported {
  unsigned most_threads;
  unsigned parameter_count;
  const Size* sizes;
  const Size* alignments;
  void (*run_thread)(const void* const* arguments);
  Variables (*variables)();
};

}  // namespace offload_host
