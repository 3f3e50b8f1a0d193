#pragma once

#include <optional>

#include "jni/critical_sections.hpp"
#include "jni/heap_walk.hpp"

namespace offload::jni {

/// Copies to and from the objects that a walk holds.
class JavaHeap final : public HeapAccess {
 public:
  JavaHeap(JNIEnv* env, HeapWalk& walk);

  void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override;
  void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept override;

 private:
  std::span<const HeapWalk::Found> objects_;
  /// Absent if there is nothing to copy, since it allocates.
  std::optional<CriticalSections> critical_;
};

}  // namespace offload::jni
