#pragma once

#include <jni.h>

#include <memory>
#include <optional>
#include <utility>

#include "jvm/java_array.hpp"
#include "jvm/java_heap_reader.hpp"
#include "lambda/caller.hpp"

namespace offload::jvm {

/// It lasts for one call of a native method.
class JavaCaller final : public Caller {
 public:
  /// See JavaHeapAccess for `shadows`.
  JavaCaller(JNIEnv* env, CallRoots roots, jobject shadows = nullptr)
      : env_(env), heap_(env, roots), shadows_(shadows) {}

  HeapReader& heap() override { return heap_; }
  std::unique_ptr<ClassSet> new_class_set() override;
  std::unique_ptr<HeapAccess> access(const HeapWalk& walk) override;
  HostArray& make_array(compiler::Type elements, std::size_t length) override;
  Handle make_references(std::size_t length) override;
  void keep_array(std::unique_ptr<ResidentArray> array) override { kept_array_ = std::move(array); }
  bool is_recalled() override { return heap_.call_has_ended(); }
  bool keep_elements() override { return heap_.keep_loan(); }
  Acquired acquire(Handle device_array, bool writes) override;
  void release(Handle device_array, bool writes, bool written) noexcept override;

  // Local references, or null.
  [[nodiscard]] jobject made_array() const { return made_array_; }
  /// The ArrayCopies of the DeviceArray for which the call would have had to wait.
  [[nodiscard]] jobject busy_copies() const { return busy_copies_; }
  /// Null unless the call's result stays on the card.
  std::unique_ptr<ResidentArray> take_kept_array() { return std::move(kept_array_); }

 private:
  JNIEnv* env_;
  JavaHeapReader heap_;
  jobject shadows_;
  jarray made_array_ = nullptr;
  std::optional<JavaArray> made_elements_;
  std::unique_ptr<ResidentArray> kept_array_;
  jobject busy_copies_ = nullptr;
};

}  // namespace offload::jvm
