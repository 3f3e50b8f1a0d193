#pragma once

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <exception>

#include "device/units.hpp"
#include "runtime/pinned_memory.hpp"

namespace offload::jni {

/// Thrown by a walk that would outlast the time that it is allowed, or the call itself.
struct WalkTooLong : std::exception {};

/// Where the walks of one call start, and what they may spend. It holds none of the call's objects.
struct Roots {
  /// A dev.offload.internal.bridge.PipelineFrame.
  jobject pipeline;
  /// The part of the source, or of the numbers, that the call covers.
  std::int64_t first;
  std::size_t count;
  Nanos allowed_time;
  PinnedMemory& host_memory;
};

/// The objects from which a call starts. If another thread is running the call, it cannot return
/// while this lasts, so nothing is kept alive beyond its end.
class HeldRoots : Immovable {
 public:
  /// Throws WalkTooLong if the call has ended.
  HeldRoots(JNIEnv* env, jobject pipeline);
  ~HeldRoots();

  /// Each gives a new local reference, or null.
  [[nodiscard]] jobject source() const;
  [[nodiscard]] jobject function(jsize stage) const;

  /// Throws WalkTooLong if the call is waiting to return.
  void check_call_runs() const;

 private:
  JNIEnv* env_;
  jobject pipeline_;
  bool lent_;
};

}  // namespace offload::jni
