#pragma once

#include <jni.h>

#include <span>
#include <vector>

#include "jni/java_vm.hpp"

namespace offload::jni {

/// Some rows of an array of primitive arrays, as they were at one moment. Java gathers the facts,
/// since asking through JNI takes several calls for each row.
class RowBatch : Immovable {
 public:
  /// Few enough that a batch's two Java arrays are ordinary young objects.
  static constexpr jsize kMostRows = 4096;

  struct Row {
    /// Negative for null.
    jint length;
    /// The identity hash, which HotSpot also gives JVMTI.
    jint hash;
  };

  /// Throws std::bad_alloc if the JVM has no room on its heap or the thread's stack.
  RowBatch(JNIEnv* env, jobject array, jsize from, jsize count);

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  /// A new array of just these rows, in which no other thread can replace one.
  [[nodiscard]] jobjectArray holder() const { return holder_; }

 private:
  std::vector<Row> rows_;
  LocalRef<jobjectArray> holder_;
};

}  // namespace offload::jni
