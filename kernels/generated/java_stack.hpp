// The frames of recursive methods. The code jumps, and keeps what it still needs in the arena.
#pragma once

#include "java_arena.hpp"

namespace java {

template <class T>
inline constexpr unsigned kFrameBytes = sizeof(T) > kWord ? sizeof(T) : kWord;

/// Moves a frame's values, one after another. They all lie as longs, whatever lay there before.
template <Memory kMemory>
class FrameCursor {
 public:
  JAVA_FUNCTION explicit FrameCursor(const Work& work)
      : top_(arena_at<kMemory>(work.launch, work.launch.arena_bytes_per_thread - work.stack_used)) {
  }

  JAVA_FUNCTION void put(jlong value) { next() = value; }
  JAVA_FUNCTION void put(jint value) { next() = value; }
  JAVA_FUNCTION void put(jdouble value) { next() = to_bits(value); }
  JAVA_FUNCTION void put(jfloat value) { next() = to_bits(value); }
  JAVA_FUNCTION void put(const Ref& value) {
    next() = reinterpret_cast<jlong>(value.data);
    next() = jlong(value.length) << 32 | wrapping(value.class_id);
  }

  JAVA_FUNCTION void take(jlong& value) { value = next(); }
  JAVA_FUNCTION void take(jint& value) { value = jint(next()); }
  JAVA_FUNCTION void take(jdouble& value) { value = from_bits(next()); }
  JAVA_FUNCTION void take(jfloat& value) { value = from_bits(jint(next())); }
  JAVA_FUNCTION void take(Ref& value) {
    char* const data = reinterpret_cast<char*>(next());
    const jlong rest = next();
    value = {data, jint(rest >> 32), jint(rest)};
  }

 private:
  JAVA_FUNCTION jlong& next() {
    return *reinterpret_cast<jlong*>(byte_at<kMemory>(top_, kWord * words_++));
  }

  char* top_;
  unsigned words_ = 0;
};

JAVA_FUNCTION bool may_recurse(const Work& work) { return work.depth < kDeepestRecursion; }

template <Memory kMemory, class... Values>
JAVA_FUNCTION void push_frame(Work& work, jint resumption, const Values&... values) {
  work.stack_used += (kWord + ... + kFrameBytes<Values>);
  ++work.depth;
  require_arena(work);
  FrameCursor<kMemory> frame(work);
  frame.put(resumption);
  (frame.put(values), ...);
}

/// Returns where to go on. The code there restores the values.
template <Memory kMemory>
JAVA_FUNCTION jint pop_frame(Work& work) {
  jint resumption;
  FrameCursor<kMemory>(work).take(resumption);
  work.stack_used -= kWord;
  --work.depth;
  return resumption;
}

template <Memory kMemory, class... Values>
JAVA_FUNCTION void restore(Work& work, Values&... values) {
  [[maybe_unused]] FrameCursor<kMemory> frame(work);
  (frame.take(values), ...);
  work.stack_used -= (0 + ... + kFrameBytes<Values>);
}

}  // namespace java
