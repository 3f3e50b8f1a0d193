#pragma once

#include <jni.h>

#include <optional>

#include "jvm/java_array.hpp"
#include "jvm/java_heap_reader.hpp"
#include "lambda/caller.hpp"

namespace offload::jvm {

/// The JVM's side of one call of a native method with a dev.offload.internal.bridge.PipelineFrame.
class JavaCaller final : public Caller {
 public:
  JavaCaller(JNIEnv* env, jobject pipeline) : env_(env), heap_(env, pipeline) {}

  HeapReader& heap() override { return heap_; }
  std::unique_ptr<ClassSet> new_class_set() override;
  std::unique_ptr<HeapAccess> access(const HeapWalk& walk) override;
  HostArray& make_array(compiler::Type elements, std::size_t length) override;
  Acquired acquire(Handle device_array, bool writes) override;
  void release(Handle device_array, bool writes, bool written) noexcept override;

  // Local references, or null.
  [[nodiscard]] jobject made_array() const { return made_array_; }
  /// The DeviceArray for which the call would have had to wait.
  [[nodiscard]] jobject busy_array() const { return busy_array_; }

 private:
  JNIEnv* env_;
  JavaHeapReader heap_;
  jarray made_array_ = nullptr;
  std::optional<JavaArray> made_elements_;
  jobject busy_array_ = nullptr;
};

}  // namespace offload::jvm
