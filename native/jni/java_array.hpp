#pragma once

#include <jni.h>

#include <atomic>
#include <cstddef>

#include "offload/key_type.hpp"
#include "transfer/host_array.hpp"

namespace offload::jni {

/// A primitive array type and JNI's region copies for it.
struct ElementType {
  KeyType key;
  void (*get)(JNIEnv*, jarray, jsize from, jsize count, std::byte* to);
  void (*set)(JNIEnv*, jarray, jsize from, jsize count, const std::byte* source);

  /// By the JVM's descriptor: 'I' for int, 'J' for long, and so on.
  static const ElementType& of(jchar descriptor);
};

/// A range of a Java array, which the collector stays free to move between two pieces.
///
/// A piece is copied inside a JNI critical section where that is safe, and by a region copy, which
/// is slower, where it is not:
/// - Under -Xcheck:jni a critical section works on a copy of the whole array, and writes all of it
///   back over other threads' work.
/// - Where critical sections lock the collector out, an allocation that meets three of them in a
///   row fails. So after any collection during a call, all calls avoid them for a while.
class JavaArray final : public HostArray {
 public:
  /// Throws std::bad_alloc if the JVM has no memory for a reference.
  JavaArray(JNIEnv* env, jarray array, const ElementType& type, jsize from, jsize count);
  ~JavaArray() override;

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }
  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override;
  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override;

 private:
  /// Calls `copy` with the address of `offset`, unless no critical section may be used.
  template <class Copy>
  bool copy_in_place(JNIEnv* env, std::size_t offset, jint release_mode, const Copy& copy);
  [[nodiscard]] jsize elements(std::size_t bytes) const;

  const ElementType& type_;
  const jsize from_;
  const std::size_t bytes_;
  jarray array_;
  /// A weak reference to a new, unreachable object: the next collection clears it.
  jweak canary_ = nullptr;
  std::atomic<bool> use_critical_;
};

}  // namespace offload::jni
