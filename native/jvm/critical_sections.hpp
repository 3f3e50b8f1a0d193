#pragma once

#include <jni.h>

#include <atomic>
#include <cstddef>

#include "device/immovable.hpp"

namespace offload::jvm {

/// Gives one call's threads direct access to arrays, for as long as that is safe. Where it is not,
/// they must use region copies, which are slower:
/// - Under -Xcheck:jni a critical section works on a copy of the whole array, and writes all of it
///   back over other threads' work.
/// - Where critical sections lock the collector out, an allocation that meets three of them in a
///   row fails. So after any collection during a call, all calls avoid them for a while.
class CriticalSections : Immovable {
 public:
  explicit CriticalSections(JNIEnv* env);
  ~CriticalSections();

  /// Calls `copy` with the address of the first element, and returns true; or does neither.
  template <class Copy>
  bool with_elements(JNIEnv* env, jarray array, jint release_mode, const Copy& copy) {
    std::byte* first = enter(env, array);
    if (first == nullptr) return false;
    copy(first);
    leave(env, array, first, release_mode);
    return true;
  }

 private:
  std::byte* enter(JNIEnv* env, jarray array);
  void leave(JNIEnv* env, jarray array, std::byte* first, jint release_mode);

  /// A weak reference to a new, unreachable object: the next collection clears it.
  jweak canary_ = nullptr;
  std::atomic<bool> usable_;
};

}  // namespace offload::jvm
