#pragma once

#include <jni.h>

#include <atomic>
#include <mutex>

#include "keep/kept_heap.hpp"

namespace offload::jvm {

/// Where the object lay a moment ago. In HotSpot a local reference points to its address.
std::uintptr_t address_of(JNIEnv* env, jobject object);

class JavaKeptHeap final : public KeptHeap {
 public:
  const Obstacles& obstacles() override;
  std::uintptr_t address_of(Handle object) override;
  std::uintptr_t address_of_elements(Handle array, compiler::Type type) override;

  void rehearse(bool with_addresses) override;

  std::unique_ptr<Anchor> weak(Handle object) override;
  std::unique_ptr<Anchor> strong(Handle object) override;
  bool same(Handle one, Handle other) override;
  std::int32_t identity_hash(Handle object) override;
  int length(Handle array) override;
  Handle class_object(const compiler::Class& type) override;
  bool is_instance(Handle object, Handle class_object) override;

  std::unique_ptr<HeapBytes> bytes_of(Handle array, compiler::Type type) override;
  void read(Handle array, compiler::Type type, std::size_t offset,
            std::span<std::byte> to) override;
  void write(Handle array, compiler::Type type, std::size_t offset,
             std::span<const std::byte> from) override;
  std::unique_ptr<SavedPlace> save(const HeapPlace& place) override;

  bool has_other_threads() override;
  void as_java_thread(const std::function<void()>& action) override;

 private:
  void examine_heap();

  std::atomic<bool> has_rehearsed_;
  std::once_flag examining_;
  Obstacles obstacles_;
  /// From an array's address to its elements: for those of eight bytes, and for all others.
  std::size_t wide_header_ = 0;
  std::size_t narrow_header_ = 0;
};

}  // namespace offload::jvm
