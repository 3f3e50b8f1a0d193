#pragma once

#include <jni.h>

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>

#include "heap/heap_walk.hpp"
#include "jvm/java_survey.hpp"
#include "transfer/host_array.hpp"

namespace offload::jvm {

/// Calls dev.offload.internal.heap.Results, which turns a kernel's references into objects.
class JavaResults : Immovable {
 public:
  /// The objects that the kernel has made lie at `on_card`, and have come down to `made`. Throws
  /// std::bad_alloc.
  JavaResults(JNIEnv* env, const HeapWalk& walk, const JavaSurvey& survey, DevicePointer on_card,
              std::span<const std::byte> made);

  // For any thread. Each returns what has kept it from its work.

  std::optional<HeapAccess::Failure> decode_into(jobject array, std::size_t offset,
                                                 std::span<const std::byte> references) noexcept;
  /// Makes the objects that are stored in some runs of an object, and leaves that as it is.
  std::optional<HeapAccess::Failure> defer(const FoundObject& object,
                                           std::span<const HeapAccess::Run> runs) noexcept;
  /// Follows the last `defer`, and returns the number of batches. Throws std::bad_alloc.
  std::size_t seal();
  void store(std::size_t batch) noexcept;

 private:
  void describe(const compiler::Node& made);

  JNIEnv* env_;
  GlobalRef results_;
};

}  // namespace offload::jvm
