#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "heap/heap_walk.hpp"
#include "jvm/atomic_merges.hpp"
#include "jvm/critical_sections.hpp"
#include "jvm/java_results.hpp"

namespace offload::jvm {

/// Copies to and from the objects that a walk holds.
class JavaHeapAccess final : public HeapAccess {
 public:
  /// In a dry run, all that is written goes to the copies of `shadows`, a Shadows.java.
  JavaHeapAccess(JNIEnv* env, const HeapWalk& walk, jobject shadows = nullptr);

  void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override;
  void defer_references(std::size_t object, std::span<const Run> runs) noexcept override;
  void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept override;
  void store_references(std::size_t batch) noexcept override;
  [[nodiscard]] std::optional<Failure> failure() const override { return failure_; }
  void locate() override;
  void take_results(DevicePointer on_card, std::span<const std::byte> made) override;
  HostArray& decoding_into(Handle array, std::size_t length) override;
  std::size_t prepare_to_write() override;
  void merge(std::size_t object, const compiler::Slot& slot, Changes changes) noexcept override;
  void enter_monitor(std::size_t object) noexcept override;
  void exit_monitor(std::size_t object) noexcept override;

 private:
  class DecodedArray;

  void note(std::optional<Failure> failure);
  void make_shadows(jobject shadows);
  /// What takes the writes to one of the objects.
  [[nodiscard]] jobject target(std::size_t object) const;
  [[nodiscard]] CriticalSections* critical() { return critical_ ? &*critical_ : nullptr; }
  [[nodiscard]] JavaSurvey& survey() const { return static_cast<JavaSurvey&>(*walk_.survey()); }

  JNIEnv* env_;
  const HeapWalk& walk_;
  std::span<const FoundObject> objects_;
  /// By the object's index.
  std::map<std::size_t, GlobalRef> shadows_;
  std::atomic<std::optional<Failure>> failure_{std::nullopt};
  /// Null unless the kernel gives references to the JVM.
  std::unique_ptr<JavaResults> results_;
  std::unique_ptr<HostArray> decoded_;
  /// Absent if the call updates nothing.
  std::optional<AtomicMerges> merges_;
  /// Absent if there is nothing to copy, since it allocates.
  std::optional<CriticalSections> critical_;
};

}  // namespace offload::jvm
