// Java's objects and checks on a GPU.
#pragma once

#include "java_polls.hpp"

namespace java {

/// The state of one element's work.
struct Work {
  const Launch& launch;
  Countdown& countdown;
  /// See `clamped_load`.
  bool out_of_bounds = false;
  unsigned long long arena_used = 0;
  /// See java_stack.hpp.
  unsigned stack_used = 0;
  unsigned depth = 0;
  /// See java_lanes.hpp.
  unsigned lane = 0;
  unsigned open_iterations = 0;
};

JAVA_FUNCTION jlong thread_index() { return jlong(blockIdx.x) * blockDim.x + threadIdx.x; }
JAVA_FUNCTION jlong thread_count() { return jlong(gridDim.x) * blockDim.x; }

JAVA_FUNCTION jlong first_of_stretch(const Launch& launch, jlong position) {
  return launch.first + position * launch.stretch;
}

JAVA_FUNCTION jlong last_of_stretch(const Launch& launch, jlong position) {
  return launch.first + (least((position + 1) * launch.stretch, launch.elements) - 1);
}

JAVA_FUNCTION bool poll(const Work& work, int statements) {
  return work.countdown.poll(work.launch, statements);
}

/// Ends the thread, and so the call. If several threads trap, any one of them is reported.
[[noreturn]] JAVA_FUNCTION void report_trap(volatile Status* status, int number) {
  status->trap = number;
  end_thread();
}

JAVA_FUNCTION int first_trap(const Work& work, int number) {
  return work.out_of_bounds ? kDeferredBounds : number;
}

[[noreturn]] JAVA_FUNCTION void trap(const Work& work, int number) {
  report_trap(work.launch.status, first_trap(work, number));
}

JAVA_FUNCTION void require(const Work& work, bool condition, int trap_number) {
  if (__builtin_expect(!condition, 0)) trap(work, trap_number);
}

/// Traps if an earlier `clamped_load` was out of bounds.
JAVA_FUNCTION void settle(Work& work) {
  require(work, !work.out_of_bounds, kDeferredBounds);
  work.out_of_bounds = false;
}

/// It is not null, and nothing else is ever asked of it.
JAVA_FUNCTION Ref opaque_constant() { return {nullptr, 0, -1}; }

JAVA_FUNCTION Ref value_object(jint class_id) { return {nullptr, 0, class_id}; }
JAVA_FUNCTION bool has_address(const Ref& reference) { return reference.data != nullptr; }

/// Objects that may meet those of the heap are never local variables.
JAVA_FUNCTION bool is_made(const Work& work, const Ref& object) {
  const Launch& launch = work.launch;
  const auto offset_from = [&](const char* start) {
    return reinterpret_cast<unsigned long long>(object.data) -
           reinterpret_cast<unsigned long long>(start);
  };
  return !has_address(object) || offset_from(launch.results) < launch.result_room ||
         offset_from(launch.arena) < launch.arena_bytes_per_thread * thread_count();
}
JAVA_FUNCTION bool is_set(const Ref& reference) { return reference.class_id != 0; }
JAVA_FUNCTION bool is_same(const Ref& a, const Ref& b) {
  return a.class_id == b.class_id && a.data == b.data;
}
JAVA_FUNCTION jint length(const Ref& array) { return array.length; }

template <class... Ids>
JAVA_FUNCTION jint has_class(const Ref& reference, Ids... ids) {
  return ((reference.class_id == ids) || ...);
}

JAVA_FUNCTION bool in_bounds(const Ref& array, jint index) {
  return wrapping(index) < wrapping(array.length);
}

JAVA_FUNCTION bool range_in_bounds(const Ref& array, jint from, jint count) {
  return from >= 0 && count >= 0 && count <= array.length - from;
}

/// An index that leaves the array cannot wrap back into it with its next step.
JAVA_FUNCTION bool stays_in_bounds(const Ref& array, jint first, jint stride, jint trips) {
  const jlong last = first + jlong(stride) * (wrapping(trips) - 1);
  return trips == 0 || (in_bounds(array, first) && wrapping(last) < wrapping(array.length));
}

/// Trip counts are unsigned.
JAVA_FUNCTION jint distance(jint low, jint high) { return low < high ? sub(high, low) : 0; }

JAVA_FUNCTION jint trip_count(const Work& work, jint start, jint bound, jint step, bool descends,
                              bool inclusive) {
  const jlong ahead = (descends ? jlong(start) - bound : jlong(bound) - start) + inclusive;
  if (ahead <= 0) return 0;
  const jlong length = descends ? -jlong(step) : step;
  require(work, length > 0, kLoopWraps);
  const unsigned all_but_last = unsigned(ahead - 1) / unsigned(length);
  const jlong end = start + (all_but_last + 1LL) * step;
  require(work, end == jint(end), kLoopWraps);
  return jint(all_but_last + 1);
}

/// What is known of the memory that an access can reach.
enum Memory {
  kConstant,  ///< No thread writes it.
  kTracked,   ///< The heap's image, where each write is flagged so that it is copied back.
  kPlain,     ///< A DeviceArray, or an object that the kernel made.
  kEither,    ///< Tracked or plain.
  /// An arena whose every word is followed by the same word of the warp's other threads.
  kInterleaved,
};

inline constexpr int kWord = 8;

template <Memory kMemory>
JAVA_FUNCTION char* byte_at(char* start, unsigned long long offset) {
  return start +
         (kMemory == kInterleaved ? offset / kWord * kWord * kWarp + offset % kWord : offset);
}

template <Memory kMemory, class T>
JAVA_FUNCTION T* element(const Ref& array, jint index) {
  if constexpr (kMemory != kInterleaved) return reinterpret_cast<T*>(array.data) + wrapping(index);
  return reinterpret_cast<T*>(byte_at<kMemory>(array.data, sizeof(T) * wrapping(index)));
}

template <Memory kMemory, class T>
JAVA_FUNCTION T* field(const Ref& object, int offset) {
  return reinterpret_cast<T*>(byte_at<kMemory>(object.data, offset));
}

/// The second word of an interleaved Ref.
JAVA_FUNCTION jint* length_and_class(const Ref* address) {
  return reinterpret_cast<jint*>(const_cast<Ref*>(address)) + kWord * kWarp / sizeof(jint);
}

template <Memory kMemory, class T>
JAVA_FUNCTION T read(const T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (kMemory == kConstant) return __ldg(address);
#endif
  return *address;
}

template <Memory kMemory>
JAVA_FUNCTION Ref read(const Ref* address) {
  if constexpr (kMemory == kInterleaved) {
    const jint* rest = length_and_class(address);
    return {*reinterpret_cast<char* const*>(address), rest[0], rest[1]};
  }
  if constexpr (kMemory != kConstant) return *address;
  return {reinterpret_cast<char*>(read<kMemory>(reinterpret_cast<const jlong*>(address))),
          read<kMemory>(&address->length), read<kMemory>(&address->class_id)};
}

/// Reads an element of a primitive array that has room for one more. The check does not branch, so
/// that loads can overlap: a bad index reads that spare element, and the thread traps at its next
/// `settle`, before the value can do any harm.
template <Memory kMemory, class T>
JAVA_FUNCTION T clamped_load(Work& work, const Ref& array, jint index) {
  work.out_of_bounds |= !in_bounds(array, index);
  return read<kMemory>(element<kMemory, T>(array, least(wrapping(index), wrapping(array.length))));
}

inline constexpr int kWidestLoad = 16;

template <class T, int kCount>
JAVA_FUNCTION bool can_load_wide(const Ref& array, jint index) {
  const auto address =
      reinterpret_cast<unsigned long long>(array.data) + sizeof(T) * wrapping(index);
  return range_in_bounds(array, index, kCount) && address % kWidestLoad == 0;
}

/// The element at `index + kNth` of a constant array. The compiler makes one of equal loads.
template <class T, int kNth>
JAVA_FUNCTION T wide_load(const Ref& array, jint index) {
  constexpr int kInOne = kWidestLoad / sizeof(T);
  const T* const first = element<kConstant, T>(array, index) + kNth / kInOne * kInOne;
#ifdef __CUDA_ARCH__
  if constexpr (kInOne == 2) {
    jlong bits[2];
    asm("ld.global.nc.v2.b64 {%0, %1}, [%2];" : "=l"(bits[0]), "=l"(bits[1]) : "l"(first));
    return same_bits<T>(bits[kNth % kInOne]);
  } else {
    jint bits[4];
    asm("ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];"
        : "=r"(bits[0]), "=r"(bits[1]), "=r"(bits[2]), "=r"(bits[3])
        : "l"(first));
    return same_bits<T>(bits[kNth % kInOne]);
  }
#else
  return first[kNth % kInOne];
#endif
}

template <Memory kMemory, class T>
JAVA_FUNCTION void assign(T* address, T value) {
  *address = value;
}

template <Memory kMemory>
JAVA_FUNCTION void assign(Ref* address, Ref value) {
  if constexpr (kMemory == kInterleaved) {
    *reinterpret_cast<char**>(address) = value.data;
    length_and_class(address)[0] = value.length;
    length_and_class(address)[1] = value.class_id;
  } else {
    *address = value;
  }
}

// A reference in the heap's image that threads may store and load at once. Both are one access, and
// a thread uses only what it has stored itself, since it may not yet see another's new objects.

JAVA_FUNCTION void publish(Ref* address, Ref value) {
  value.class_id |= int(unsigned(thread_index() + 1) << kClassBits);
#ifdef __CUDA_ARCH__
  asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(value.data),
               "l"(jlong(value.class_id) << 32 | wrapping(value.length))
               : "memory");
#else
  // The class comes first here, and last in `load`.
  __atomic_store_n(&address->class_id, value.class_id, __ATOMIC_SEQ_CST);
  __atomic_store_n(&address->length, value.length, __ATOMIC_SEQ_CST);
  __atomic_store_n(&address->data, value.data, __ATOMIC_SEQ_CST);
#endif
}

template <Memory kMemory, class T>
JAVA_FUNCTION T load(const Work&, const T* address) {
  return read<kMemory>(address);
}

template <Memory kMemory>
JAVA_FUNCTION Ref load(const Work& work, const Ref* address) {
  if constexpr (kMemory != kTracked && kMemory != kEither) return read<kMemory>(address);
  Ref value;
#ifdef __CUDA_ARCH__
  jlong tail;
  asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];"
               : "=l"(value.data), "=l"(tail)
               : "l"(address)
               : "memory");
  value.length = jint(tail);
  value.class_id = jint(tail >> 32);
#else
  value.data = __atomic_load_n(&address->data, __ATOMIC_SEQ_CST);
  value.length = __atomic_load_n(&address->length, __ATOMIC_SEQ_CST);
  value.class_id = __atomic_load_n(&address->class_id, __ATOMIC_SEQ_CST);
#endif
  const unsigned storer = wrapping(value.class_id) >> kClassBits;
  require(work, storer == 0 || storer == thread_index() + 1, kStoredByAnother);
  value.class_id &= (1 << kClassBits) - 1;
  return value;
}

template <int kCount>
struct alignas(kCount) Flags {
  char set[kCount];
};

/// A granule is the width of the kernel's narrowest tracked write.
template <Memory kMemory, class Thread, class T>
JAVA_FUNCTION void write(const Thread& thread, T* address, T value) {
  if constexpr (kMemory == kTracked || kMemory == kEither) {
    const Launch& launch = thread.launch;
    const auto at = reinterpret_cast<unsigned long long>(address);
    const auto start = reinterpret_cast<unsigned long long>(launch.written);
    // Numbers may also lie in a copy that stays on the card, whose changes are found later.
    const bool is_tracked =
        (kMemory == kTracked && sizeof(T) == sizeof(Ref)) || at - start < launch.written_bytes;
    if constexpr (sizeof(T) == sizeof(Ref)) {
      is_tracked ? publish(address, value) : assign<kMemory>(address, value);
    } else {
      assign<kMemory>(address, value);
    }
    if (!is_tracked) return;
    auto* flags = reinterpret_cast<Flags<sizeof(T) / Thread::kGranule>*>(launch.flags_origin +
                                                                         at / Thread::kGranule);
    for (char& flag : flags->set) flag = 1;
  } else {
    assign<kMemory>(address, value);
  }
}

/// As System.arraycopy, once the ranges are checked.
template <Memory kFrom, Memory kTo, class T, class Thread>
JAVA_FUNCTION void copy_range(const Thread& thread, const Ref& from, jint from_index, const Ref& to,
                              jint to_index, jint count) {
  const bool backwards = is_same(from, to) && to_index > from_index;
  in_strips(thread.launch, count, [&](jint done) {
    const jint step = backwards ? count - 1 - done : done;
    write<kTo>(thread, element<kTo, T>(to, to_index + step),
               load<kFrom>(thread, element<kFrom, T>(from, from_index + step)));
  });
}

/// Shell's sort, which needs no stack, and for a few elements is an insertion sort.
template <Memory kMemory, class T, class Thread>
JAVA_FUNCTION void sort_range(const Thread& thread, const Ref& array, jint from, jint count) {
  const auto at = [&](jint index) { return element<kMemory, T>(array, from + index); };
  constexpr int kStatementsOfMove = 8;
  jint gap = 1;
  while (gap < count / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (jint next = gap; next < count; ++next) {
      const T key = *at(next);
      jint hole = next;
      jint moves = 1;
      for (; hole >= gap && sorts_before(key, *at(hole - gap)); hole -= gap, ++moves) {
        write<kMemory>(thread, at(hole), *at(hole - gap));
      }
      if (hole != next) write<kMemory>(thread, at(hole), key);
      poll(thread, kStatementsOfMove * moves);
    }
  }
}

}  // namespace java
