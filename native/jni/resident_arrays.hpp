#pragma once

#include <jni.h>

#include <optional>
#include <vector>

#include "jni/heap_walk.hpp"

namespace offload::jni {

jsize resident_length(JNIEnv* env, jobject device_array);

/// Keeps the DeviceArrays that a walk found on their card, and gives the image their addresses.
class ResidentArrays : Immovable {
 public:
  static bool any_in(HeapWalk& walk);

  explicit ResidentArrays(JNIEnv* env) : env_(env) {}
  ~ResidentArrays();

  /// Never waits for another call. Returns false unless all of them are free, and on one card.
  bool acquire(HeapWalk& walk);
  /// The array for which `acquire` would have had to wait, or null.
  [[nodiscard]] jobject busy() const { return busy_; }
  [[nodiscard]] std::optional<int> device() const { return device_; }
  /// Says that the call has ended on the GPU, so that its writes count.
  void note_written() { written_ = true; }

 private:
  struct Held {
    jobject array;
    jboolean writes;
  };

  JNIEnv* env_;
  std::vector<Held> held_;
  std::optional<int> device_;
  jobject busy_ = nullptr;
  bool written_ = false;
};

}  // namespace offload::jni
