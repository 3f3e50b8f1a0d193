#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/immovable.hpp"
#include "lookahead/path_observer.hpp"

namespace offload::jvm {

/// Follows Java threads from each parallel terminal to the next, and remembers the code that it has
/// met. It keeps no class or object alive. Thread-safe. Any attached thread may destroy it.
class JavaLookAhead : Immovable {
 public:
  JavaLookAhead();
  ~JavaLookAhead();

  /// Returns nothing if the thread is sure to reach its next parallel terminal; otherwise why not,
  /// in users' words, with the place. `frames` is from LiveFrames::take in the same call of the
  /// hook, and `result` is what the hook is about to return. Apart from the elements that the
  /// observer supplies, the heap must be as the thread will find it. Local references that the
  /// observer makes end with the call. Throws std::bad_alloc.
  std::optional<std::string> follow(JNIEnv* env, jobject frames, jobject result,
                                    PathObserver& observer);

 private:
  struct Memory;

  std::unique_ptr<Memory> borrow();
  void give_back(std::unique_ptr<Memory> memory);

  std::mutex mutex_;
  /// Each has half a megabyte, which is too much for every thread to keep.
  std::vector<std::unique_ptr<Memory>> idle_;
};

}  // namespace offload::jvm
