// What the host and a generated kernel agree on. Both sides include this, so it needs no library.
#pragma once

namespace java {

/// A reference. It carries what every use needs, so that none has to be fetched.
struct alignas(16) Ref {
  /// An array's elements or an object's fields. Null also for an object that lies nowhere.
  char* data;
  int length;
  /// 0 for null.
  int class_id;
};

/// What some elements add up to. Integers are held as longs, and floating point as doubles.
struct Totals {
  union Number {
    long long whole;
    double real;
  };

  long long count;
  Number value;
  Number least;
  Number greatest;
  /// For a floating-point sum: what rounding has lost.
  double lost;
};

/// The traps that have no one place in the code. Translator lists them first, in this order.
inline constexpr int kDeferredBounds = 1;
inline constexpr int kArenaFull = 2;
inline constexpr int kLoopWraps = 3;
inline constexpr int kLoopRunsOn = 4;
inline constexpr int kResultsFull = 5;
inline constexpr int kStoredByAnother = 6;

/// A class's id has so many bits. Above them, a reference that a kernel has stored in the heap has
/// one more than the index of the thread that did so.
inline constexpr int kClassBits = 11;

inline constexpr int kWarpBits = 5;
inline constexpr int kWarp = 1 << kWarpBits;

/// Of all recursive methods together. A JVM's usual stack holds more.
inline constexpr int kDeepestRecursion = 4096;

/// Cleared before a call's kernels.
struct Status {
  /// The number of a trap that some thread met, or 0. The host may set it to stop the kernels.
  unsigned long long trap;
  /// What a thread that found its arena full wanted in all.
  unsigned long long arena_wanted;
  /// What the threads have asked for among the results, which may be more than there is.
  unsigned long long result_bytes;
  /// The result of a reduction.
  Totals totals;
  /// In a search: the elements from the first that has been found to the end, and for each lane the
  /// tiles that have been taken.
  unsigned long long from_find;
  unsigned long long tiles[kWarp];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no <array>.
};

/// About how much a thread does before it looks at `trap` again. See java_polls.hpp.
inline constexpr int kStatementsBetweenLooks = 1 << 16;
/// The library counts so many for an iteration of a loop in lanes. A larger body polls for itself.
inline constexpr int kStatementsOfLaneIteration = 64;
/// The iterations that the library's loops run at a time.
inline constexpr unsigned kLibraryStrip = 1024;

inline constexpr int kMostThreadsPerBlock = 256;
/// How many Totals one thread of `fold` or `spread` takes.
inline constexpr int kFanIn = 32;
inline constexpr int kChunkBytes = 128 << 10;

/// What `pack` notes of each kChunkBytes that may be written. It is cleared before that.
struct Chunk {
  bool written;
  /// Some of it was not written.
  bool has_gaps;
};

/// The start of every kernel's one argument. The values that it reads from the heap follow.
struct alignas(16) Launch {
  long long first;
  long long count;
  Status* status;

  /// The part of the heap's image that may be written. Each granule there has a flag byte, which
  /// lies at `flags_origin` plus its address divided by the granule.
  char* written;
  unsigned long long written_bytes;
  char* flags_origin;
  /// What `pack` makes of the flags: a bit for each, and a note on each chunk.
  unsigned short* written_bits;
  Chunk* written_chunks;

  char* arena;
  unsigned long long arena_bytes_per_thread;

  /// The objects that the kernel makes and gives to the JVM.
  char* results;
  unsigned long long result_room;
  /// If `count` is of stretches: their length, and the elements in all of them.
  long long stretch;
  long long elements;
  /// One for each thread of the first kernel, or a level of the tree above those.
  Totals* totals;
  long long totals_count;
  /// The next level, with one for every kFanIn.
  Totals* parents;
  Totals identity;

  /// The elements of toArray; and before that, in each thread's share, those that pass a filter.
  char* output;
  char* unpacked;

  /// Of the random numbers that have none in the program.
  unsigned long long seed;
  /// Each element has two to this power of threads, which are its lanes.
  int lane_bits;
};

}  // namespace java
