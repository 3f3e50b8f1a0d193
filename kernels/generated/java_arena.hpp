// New objects, in a thread's arena or among the results. `kMemory` is kPlain or kInterleaved.
#pragma once

#include "java_heap.hpp"

namespace java {

/// Objects fill the arena from its start, and the stack from its end.
JAVA_FUNCTION void require_arena(const Work& work) {
  const unsigned long long wanted = work.arena_used + work.stack_used;
  if (wanted > work.launch.arena_bytes_per_thread) {
    work.launch.status->arena_wanted = wanted;
    trap(work, kArenaFull);
  }
}

template <Memory kMemory>
JAVA_FUNCTION char* arena_at(const Launch& launch, unsigned long long offset) {
  const unsigned rank = kMemory == kInterleaved ? threadIdx.x % kWarp : 0;
  char* const own =
      launch.arena + (thread_index() - rank) * launch.arena_bytes_per_thread + rank * kWord;
  return byte_at<kMemory>(own, offset);
}

/// Even an empty object has an address of its own.
JAVA_FUNCTION unsigned long long room_for(unsigned long long bytes) {
  return bytes == 0 ? sizeof(Ref) : (bytes + sizeof(Ref) - 1) & -sizeof(Ref);
}

/// Room that goes to the host after the kernel.
JAVA_FUNCTION char* take_from_results(const Work& work, unsigned long long bytes) {
  const unsigned long long start = atomicAdd(&work.launch.status->result_bytes, room_for(bytes));
  require(work, start + room_for(bytes) <= work.launch.result_room, kResultsFull);
  return work.launch.results + start;
}

/// Room that lasts until the element is done.
template <Memory kMemory>
JAVA_FUNCTION char* take_from_arena(Work& work, unsigned long long bytes) {
  const unsigned long long start = work.arena_used;
  work.arena_used += room_for(bytes);
  require_arena(work);
  asm volatile("" ::: "memory");  // The last element may have used the room for other types.
  return arena_at<kMemory>(work.launch, start);
}

/// The room of an allocation whose last object is dead when it makes the next.
template <Memory kMemory>
struct Reused {
  char* data = nullptr;
  unsigned long long bytes = 0;

  JAVA_FUNCTION char* take(Work& work, unsigned long long wanted) {
    if (data == nullptr || wanted > bytes) {
      bytes = greatest(wanted, 2 * bytes);
      data = take_from_arena<kMemory>(work, bytes);
    }
    return data;
  }
};

template <Memory kMemory, class T>
JAVA_FUNCTION Ref new_array(const Work& work, char* room, jint count, int class_id) {
  const Ref array{room, count, class_id};
  in_strips(work.launch, count,
            [&](jint index) { assign<kMemory>(element<kMemory, T>(array, index), T{}); });
  return array;
}

template <Memory kOfArray, class MakeRow>
JAVA_FUNCTION Ref with_rows(const Ref& array, const Work& work, MakeRow make_row) {
  for (jint index = 0; index < array.length; ++index) {
    const Ref row = make_row();
    assign<kOfArray>(element<kOfArray, Ref>(array, index), row);
    poll(work, 4 * (1 + least(wrapping(row.length), kLibraryStrip)));
  }
  return array;
}

/// Makes the rows of a two-dimensional array in one room.
template <Memory kOfArray, class T, Memory kMemory>
JAVA_FUNCTION Ref with_rows(const Ref& array, Work& work, Reused<kMemory>& room, jint count,
                            int class_id) {
  // More words than it needs, so that even empty rows have addresses of their own. The product
  // cannot wrap.
  constexpr unsigned long long kUnit = sizeof(T) > kWord ? sizeof(T) : kWord;
  const unsigned long long row_bytes = least((sizeof(T) * count / kUnit + 1) * kUnit, 1ULL << 31);
  char* const first = room.take(work, row_bytes * array.length);
  jint made = 0;
  return with_rows<kOfArray>(array, work, [&] {
    return new_array<kMemory, T>(work, byte_at<kMemory>(first, made++ * row_bytes), count,
                                 class_id);
  });
}

}  // namespace java
