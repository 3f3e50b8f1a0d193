#pragma once

#include <jni.h>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "compiler/classes.hpp"
#include "device/immovable.hpp"

namespace offload::jvm {

/// Finds the memory of direct buffers and segments, and keeps the segments' arenas open, as the
/// JDK's own I/O does. A buffer's memory lasts while the call can reach it.
class NativeHolds : Immovable {
 public:
  explicit NativeHolds(JNIEnv* env) : env_(env) {}

  /// As HeapReader::native_memory.
  std::optional<std::span<std::byte>> hold(jobject holder, const compiler::Class& type);
  void release() noexcept;

 private:
  std::optional<std::span<std::byte>> hold_segment(jobject segment);

  JNIEnv* env_;
  /// Global references.
  std::vector<jobject> sessions_;
  std::vector<jobject> buffers_;
};

}  // namespace offload::jvm
