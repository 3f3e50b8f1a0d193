#pragma once

#include <optional>

#include "heap/heap_walk.hpp"
#include "jvm/critical_sections.hpp"

namespace offload::jvm {

/// Copies to and from the objects that a walk holds.
class JavaHeapAccess final : public HeapAccess {
 public:
  JavaHeapAccess(JNIEnv* env, const HeapWalk& walk);

  void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override;
  void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept override;

 private:
  std::span<const FoundObject> objects_;
  /// Absent if there is nothing to copy, since it allocates.
  std::optional<CriticalSections> critical_;
};

}  // namespace offload::jvm
