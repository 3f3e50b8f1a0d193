// Java's objects and checks on a GPU.
#pragma once

#include "java_rules.hpp"
#include "launch_block.hpp"

namespace java {

/// The state of one element's work.
struct Work {
  const Launch& launch;
  /// See `load`.
  bool out_of_bounds = false;
  unsigned long long arena_used = 0;
  /// See java_lanes.hpp.
  unsigned lane = 0;
  unsigned open_turns = 0;
};

JAVA_FUNCTION jlong thread_index() { return jlong(blockIdx.x) * blockDim.x + threadIdx.x; }
JAVA_FUNCTION jlong thread_count() { return jlong(gridDim.x) * blockDim.x; }

[[noreturn]] JAVA_FUNCTION void end_thread() {
#ifdef __CUDA_ARCH__
  asm volatile("exit;");
  __builtin_unreachable();
#else
  offload_exit_thread();
#endif
}

/// Ends the thread, and so the call. If several threads trap, any one of them is reported.
[[noreturn]] JAVA_FUNCTION void trap(const Work& work, int number) {
  volatile unsigned long long& report = work.launch.status->trap;
  report = work.out_of_bounds ? kDeferredBounds : number;
  end_thread();
}

JAVA_FUNCTION void require(const Work& work, bool condition, int trap_number) {
  if (__builtin_expect(!condition, 0)) trap(work, trap_number);
}

/// Traps if an earlier `load` was out of bounds.
JAVA_FUNCTION void settle(Work& work) {
  require(work, !work.out_of_bounds, kDeferredBounds);
  work.out_of_bounds = false;
}

/// It is not null, and nothing else is ever asked of it.
JAVA_FUNCTION Ref string_constant() { return {nullptr, 0, -1}; }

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

JAVA_FUNCTION bool in_bounds(const Ref& array, jint from, jint count) {
  return from >= 0 && count >= 0 && count <= array.length - from;
}

/// Converts between Ref and the structs derived from it, which also carry objects by value.
template <class To, class From>
JAVA_FUNCTION To as(const From& from) {
  if constexpr (__is_base_of(To, From)) {
    return from;
  } else {
    To to{};
    static_cast<From&>(to) = from;
    return to;
  }
}

/// What is known of the memory that an access can reach.
enum Memory {
  kConstant,  ///< No thread writes it.
  kTracked,   ///< The heap's image, where each write is flagged so that it is copied back.
  kPlain,     ///< A DeviceArray, or an object that the kernel made.
  kEither,    ///< Tracked or plain.
};

template <class T>
JAVA_FUNCTION T* element(const Ref& array, jint index) {
  return reinterpret_cast<T*>(array.data) + wrapping(index);
}

template <class T>
JAVA_FUNCTION T* field(const Ref& object, int offset) {
  return reinterpret_cast<T*>(object.data + offset);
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
  if constexpr (kMemory != kConstant) return *address;
  return {reinterpret_cast<char*>(read<kMemory>(reinterpret_cast<const jlong*>(address))),
          read<kMemory>(&address->length), read<kMemory>(&address->class_id)};
}

/// Reads an element of a primitive array that has room for one more. The check does not branch, so
/// that loads can overlap: a bad index reads that spare element, and the thread traps at its next
/// `settle`, before the value can do any harm.
template <Memory kMemory, class T>
JAVA_FUNCTION T load(Work& work, const Ref& array, jint index) {
  work.out_of_bounds |= !in_bounds(array, index);
  return read<kMemory>(element<T>(array, least(wrapping(index), wrapping(array.length))));
}

template <int kCount>
struct alignas(kCount) Flags {
  char set[kCount];
};

/// A granule is the width of the kernel's narrowest tracked write.
template <Memory kMemory, class Thread, class T>
JAVA_FUNCTION void write(const Thread& thread, T* address, T value) {
  *address = value;
  if constexpr (kMemory != kPlain) {
    const Launch& launch = thread.launch;
    const auto at = reinterpret_cast<unsigned long long>(address);
    const auto start = reinterpret_cast<unsigned long long>(launch.written);
    if (kMemory == kEither && at - start >= launch.written_bytes) return;
    auto* flags = reinterpret_cast<Flags<sizeof(T) / Thread::kGranule>*>(launch.flags_origin +
                                                                         at / Thread::kGranule);
    for (char& flag : flags->set) flag = 1;
  }
}

/// As System.arraycopy, once the ranges are checked.
template <Memory kMemory, class T, class Thread>
JAVA_FUNCTION void copy_range(const Thread& thread, const Ref& from, jint from_index, const Ref& to,
                              jint to_index, jint count) {
  const bool backwards = is_same(from, to) && to_index > from_index;
  for (jint done = 0; done < count; ++done) {
    const jint step = backwards ? count - 1 - done : done;
    write<kMemory>(thread, element<T>(to, to_index + step), *element<T>(from, from_index + step));
  }
}

/// Shell's sort, which needs no stack, and for a few elements is an insertion sort.
template <Memory kMemory, class T, class Thread>
JAVA_FUNCTION void sort_range(const Thread& thread, const Ref& array, jint from, jint count) {
  T* const keys = element<T>(array, from);
  jint gap = 1;
  while (gap < count / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (jint next = gap; next < count; ++next) {
      const T key = keys[next];
      jint hole = next;
      for (; hole >= gap && sorts_before(key, keys[hole - gap]); hole -= gap) {
        write<kMemory>(thread, keys + hole, keys[hole - gap]);
      }
      if (hole != next) write<kMemory>(thread, keys + hole, key);
    }
  }
}

/// Room that lasts until the element is done. Even an empty object has an address of its own.
JAVA_FUNCTION char* take_from_arena(Work& work, unsigned long long bytes) {
  const Launch& launch = work.launch;
  const unsigned long long start = work.arena_used;
  work.arena_used += bytes == 0 ? sizeof(Ref) : (bytes + sizeof(Ref) - 1) & -sizeof(Ref);
  if (work.arena_used > launch.arena_bytes_per_thread) {
    launch.status->arena_wanted = work.arena_used;
    trap(work, kArenaFull);
  }
  asm volatile("" ::: "memory");  // The last element may have used the room for other types.
  return launch.arena + thread_index() * launch.arena_bytes_per_thread + start;
}

/// The room of an allocation whose last object is dead when it makes the next.
struct Reused {
  char* data = nullptr;
  unsigned long long bytes = 0;

  JAVA_FUNCTION char* take(Work& work, unsigned long long wanted) {
    if (data == nullptr || wanted > bytes) {
      bytes = greatest(wanted, 2 * bytes);
      data = take_from_arena(work, bytes);
    }
    return data;
  }
};

template <class T>
JAVA_FUNCTION Ref new_array(char* room, jint count, int class_id) {
  const Ref array{room, count, class_id};
  for (jint index = 0; index < count; ++index) *element<T>(array, index) = T{};
  return array;
}

/// Makes the rows of a two-dimensional array in one room.
template <class T>
JAVA_FUNCTION Ref with_rows(const Ref& array, Work& work, Reused& room, jint count, int class_id) {
  // One more, so that even empty rows have addresses of their own. The product cannot wrap.
  const unsigned long long row_bytes = least(sizeof(T) * (count + 1ULL), 1ULL << 31);
  char* const first = room.take(work, row_bytes * array.length);
  for (jint index = 0; index < array.length; ++index) {
    *element<Ref>(array, index) = new_array<T>(first + index * row_bytes, count, class_id);
  }
  return array;
}

template <class MakeRow>
JAVA_FUNCTION Ref with_rows(const Ref& array, MakeRow make_row) {
  for (jint index = 0; index < array.length; ++index) *element<Ref>(array, index) = make_row();
  return array;
}

}  // namespace java
