#pragma once

#include <jni.h>

#include <optional>
#include <string_view>

#include "jni/java_array.hpp"
#include "jni/java_vm.hpp"
#include "jni/lambda_site.hpp"

namespace offload::jni {

/// A dev.offload.internal.bridge.PipelineFrame.
class JavaPipeline : Immovable {
 public:
  JavaPipeline(JNIEnv* env, jobject pipeline, PinnedMemory& host_memory);

  [[nodiscard]] LambdaSite& site() const;
  [[nodiscard]] std::size_t count() const { return count_; }
  /// Finds or makes the site's variant for this call, and records which.
  [[nodiscard]] Match match(Nanos allowed_time) const;
  [[nodiscard]] Nanos expected_jvm_time() const;
  [[nodiscard]] unsigned processors() const;
  [[nodiscard]] LambdaCall call(HeapWalk& walk, HeapAccess& heap);

  [[nodiscard]] int variant() const;
  void set_variant(int number) const;
  [[nodiscard]] bool holds_arrays() const;
  void set_busy(jobject device_array) const;
  void set_translated(bool translated) const;
  void set_source(const std::string& source) const;
  /// Converts a GPU's totals to what the terminal gives.
  void set_result(compiler::Stage terminal, const java::Totals& totals) const;

 private:
  HostArray& make_array(std::size_t length);
  [[nodiscard]] compiler::Pipeline shape() const;

  JNIEnv* env_;
  jobject pipeline_;
  PinnedMemory& host_memory_;
  jlong first_;
  std::size_t count_;
  std::optional<JavaArray> result_;
};

}  // namespace offload::jni
