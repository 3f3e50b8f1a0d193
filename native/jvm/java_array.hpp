#pragma once

#include <jni.h>

#include <cstddef>

#include "jvm/critical_sections.hpp"
#include "offload/key_type.hpp"
#include "transfer/host_array.hpp"

namespace offload::jvm {

/// A primitive array type and JNI's region copies for it.
struct ElementType {
  KeyType key;
  // Offsets are in bytes, and the range must be valid.
  void (*read)(JNIEnv*, jarray, std::size_t offset, std::span<std::byte> to);
  void (*write)(JNIEnv*, jarray, std::size_t offset, std::span<const std::byte> from);

  /// By the JVM's descriptor: 'I' for int, 'J' for long, and so on.
  static const ElementType& of(jchar descriptor);
};

/// A range of a Java array, which the collector stays free to move between two pieces.
class JavaArray final : public HostArray {
 public:
  /// Throws std::bad_alloc if the JVM has no memory for a reference.
  JavaArray(JNIEnv* env, jarray array, const ElementType& type, jsize from, jsize count);
  ~JavaArray() override;

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }
  void read(std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept override;
  void write(std::size_t offset, std::span<const std::byte> from,
             CopyStyle style) noexcept override;
  void write_chosen(std::size_t offset, std::span<const std::byte> from,
                    const ChosenElements& choice) noexcept override;

 private:
  /// Calls `copy` with the address of `offset`, unless no critical section may be used.
  template <class Copy>
  bool copy_in_place(JNIEnv* env, std::size_t offset, jint release_mode, const Copy& copy);

  const ElementType& type_;
  const std::size_t start_;
  const std::size_t bytes_;
  CriticalSections critical_;
  jarray array_;
};

}  // namespace offload::jvm
