// Reads a dev.offload.internal.bridge.Job.
#pragma once

#include <jni.h>

#include <memory>
#include <vector>

#include "sort/sort_data.hpp"

namespace offload::jni {

/// Looks up the fields, once, before the rest is used.
void bind_job_fields(JNIEnv* env);

SortJob read_job(JNIEnv* env, jobject job);

/// The job's arrays, open to any attached thread.
class JobArrays : Immovable {
 public:
  /// `sizes` is from `read_job`. Throws std::bad_alloc if the host or the JVM is out of memory.
  /// `resident` is the start of the keys' DeviceArray; only a selection's results are then opened.
  JobArrays(JNIEnv* env, jobject job, const SortJob& sizes, DevicePointer resident = nullptr);

  [[nodiscard]] const SortData& data() const { return data_; }

 private:
  std::vector<Index> positions_;
  std::unique_ptr<HostArray> keys_;
  std::unique_ptr<HostArray> values_;
  std::unique_ptr<HostArray> result_;
  SortData data_{};
};

}  // namespace offload::jni
