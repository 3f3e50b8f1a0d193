// What the upload and the write-back need of a JVM.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "device/device.hpp"
#include "heap/heap_reader.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// The card's copy of one updated place, before a kernel and after it.
struct Changes {
  /// Empty unless the update keeps its order.
  std::span<const std::byte> before;
  std::span<const std::byte> after;

  [[nodiscard]] Changes part(std::size_t start, std::size_t most) const {
    const std::size_t bytes = std::min(most, after.size() - start);
    return {before.empty() ? before : before.subspan(start, bytes), after.subspan(start, bytes)};
  }
};

/// Copies between an image's objects, by their indices, and the real ones. Several threads use it
/// at once.
class HeapBytes : Immovable {
 public:
  /// Whole elements or fields, at an offset in bytes.
  struct Run {
    std::size_t offset;
    std::span<const std::byte> bytes;
  };

  static constexpr std::size_t kMostRuns = 256;

  enum class Failure : std::uint8_t {
    kBadMemory,  ///< Native memory could not be copied, as when its file has been cut short.
    kChanged,    ///< Another thread has replaced a reference since the survey.
    kNoRoom,     ///< The JVM has run out of heap or stack.
  };

  virtual ~HeapBytes() = default;

  virtual void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                          CopyStyle style) noexcept = 0;
  /// Writes all but the references.
  virtual void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept = 0;
  /// The first that any of its methods has met.
  [[nodiscard]] virtual std::optional<Failure> failure() const = 0;
};

/// The same for a call, which may also store references, make objects and update numbers.
class HeapAccess : public HeapBytes {
 public:
  /// Makes the objects that the references in the runs lead to, and changes nothing else.
  virtual void defer_references(std::size_t object, std::span<const Run> runs) noexcept = 0;
  virtual void store_references(std::size_t batch) noexcept = 0;

  // These are for the calling thread.
  /// Precedes the reads from an image that has been linked. Throws std::bad_alloc.
  virtual void locate() = 0;
  /// Precedes all that decodes references. The objects that the kernel has made lie at `on_card`,
  /// and have come down to `made`. Throws std::bad_alloc.
  virtual void take_results(DevicePointer on_card, std::span<const std::byte> made) = 0;
  /// An array of references that the call returns, which is written as the kernel has it. Throws
  /// std::bad_alloc.
  virtual HostArray& decoding_into(Handle array, std::size_t length) = 0;
  /// Precedes the writes, none of which may then fail. Returns the number of batches of deferred
  /// references. Throws std::bad_alloc.
  virtual std::size_t prepare_to_write() = 0;
  /// Merges what a kernel's updates have come to into a field, or into all elements.
  virtual void merge(std::size_t object, const compiler::Slot& slot, Changes changes) noexcept = 0;
  virtual void enter_monitor(std::size_t object) noexcept = 0;
  virtual void exit_monitor(std::size_t object) noexcept = 0;
};

/// The real object behind one of an image's.
struct FoundObject {
  /// A kept handle. Null for an object that is done with once its fields are copied, and for a part
  /// of a survey that stands for many.
  Handle handle;
  /// The first node that it was met as.
  const compiler::Node* node;
  /// In the walk's survey.
  std::optional<std::size_t> part{};
  bool taken_for_constant = false;
  bool met_as_other = false;
  /// At any of its nodes.
  bool escapes = false;
  /// An array of references that leads to something which no survey can describe.
  bool is_walked_alone = false;
  /// For native memory, which has no handle.
  std::byte* address = nullptr;

  /// Calls `store` with each field in a run of the object's record, and its new bytes.
  template <class Store>
  void for_each_field_in(const HeapAccess::Run& run, const Store& store) const {
    for (const auto& [field, offset] : node->written_fields) {
      if (offset < run.offset || offset >= run.offset + run.bytes.size()) continue;
      store(*field, &run.bytes[offset - run.offset]);
    }
  }
};

}  // namespace offload
