#pragma once

#include <atomic>
#include <optional>

#include "heap/heap_walk.hpp"
#include "jvm/atomic_merges.hpp"
#include "jvm/critical_sections.hpp"

namespace offload::jvm {

/// Copies to and from the objects that a walk holds.
class JavaHeapAccess final : public HeapAccess {
 public:
  JavaHeapAccess(JNIEnv* env, const HeapWalk& walk);

  void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override;
  void read_rows(std::size_t batch, std::span<const RowPart> parts) noexcept override;
  void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept override;

  [[nodiscard]] bool has_failed() const override { return failed_; }
  void merge(std::size_t object, const compiler::Slot& slot, Changes changes) noexcept override;
  void enter_monitor(std::size_t object) noexcept override;
  void exit_monitor(std::size_t object) noexcept override;

 private:
  std::span<const FoundObject> objects_;
  std::atomic<bool> failed_;
  /// Absent if the call updates nothing.
  std::optional<AtomicMerges> merges_;
  /// Absent if there is nothing to copy, since it allocates.
  std::optional<CriticalSections> critical_;
};

}  // namespace offload::jvm
