#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "heap/heap_image.hpp"
#include "keep/kept_heap.hpp"
#include "keep/page_watch.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// Where data is to be kept, and how it is known to be unchanged.
struct KeepTerms {
  KeptHeap& heap;
  GpuContext& context;
  /// Null if only a Deferral will vouch for it.
  PageWatch* watch;
};

/// A copy on the card of an array, of native memory, or of a long array of references with all that
/// it leads to. It keeps no object alive. Its original must be held while any method runs. Ranges
/// are of the copy's bytes. Thread-safe.
class KeptData : Immovable {
 public:
  virtual ~KeptData() = default;

  [[nodiscard]] DevicePointer data() const { return block_.memory().data(); }
  [[nodiscard]] const HeapImage& image() const { return image_; }
  [[nodiscard]] std::size_t bytes() const { return image_.bytes(); }
  [[nodiscard]] Range whole() const { return {0, bytes()}; }
  [[nodiscard]] GpuContext& context() const { return context_; }
  [[nodiscard]] bool is_watched() const { return area_.has_value(); }

  /// Asks the watch. Returns how many of the wanted bytes must be uploaded, or nothing if the copy
  /// is of no further use: its original has moved, or has mostly been rewritten.
  std::optional<std::size_t> review(Range wanted);
  /// Some time in a copy's life, at which it was thought to be up to date.
  using Version = std::uint64_t;
  /// Stands in for a review, if the last few have found nothing. Whatever is then worked out from
  /// the copy counts only once `confirm` has passed.
  std::optional<Version> presume(Range wanted);
  /// Whether the original is still as it was then.
  [[nodiscard]] bool confirm(Range wanted, Version presumed);
  /// Uploads what was out of date at the last review. After false or an exception, the copy is of
  /// no further use.
  [[nodiscard]] bool refresh(Range wanted);

  /// For a copy that no other thread has, and that kernels are to write.
  void stop_watching() { area_.reset(); }
  /// Its memory then goes back to the system, and not to the pool.
  void discard_memory() { block_.discard(); }

  /// The weak handle of the array that it is a copy of. Null for native memory.
  [[nodiscard]] virtual Handle array() const { return nullptr; }
  /// For the image's objects. Throws std::bad_alloc.
  [[nodiscard]] virtual std::unique_ptr<HeapBytes> original() const = 0;

 protected:
  /// All the image's objects are read and written.
  KeptData(const KeepTerms& terms, HeapImage image, bool is_native);

  [[nodiscard]] KeptHeap& heap() const { return heap_; }
  /// These are for a copy that is watched.
  [[nodiscard]] PageWatch::Area& area() { return *area_; }  // NOLINT(*-unchecked-optional-access)
  /// Gives the bytes that may have changed, among the wanted ones at least.
  virtual std::optional<RangeSet> take_changes(Range wanted) = 0;
  /// Sees to it that the watch will report any later change of these bytes. It adds any others that
  /// turn out to be out of date.
  virtual bool watch(RangeSet& bytes) = 0;
  virtual void note_upload() {}

 private:
  bool upload(const RangeSet& bytes);

  KeptHeap& heap_;
  GpuContext& context_;
  const HeapImage image_;
  MemoryPool::Block block_;
  /// Held until an upload has ended, so that no call runs on what another is still sending.
  std::mutex mutex_;
  std::optional<PageWatch::Area> area_;
  RangeSet outdated_;
  bool is_spoilt_ = false;
  /// Any thread's review that finds a change counts here, since only that one sees it.
  Version version_ = 0;
  int reviews_in_vain_ = 0;
};

}  // namespace offload
