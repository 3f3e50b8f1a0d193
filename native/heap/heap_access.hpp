// What the upload and the write-back need of a JVM.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "heap/heap_reader.hpp"
#include "transfer/host_cpu.hpp"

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
class HeapAccess : Immovable {
 public:
  /// Whole elements or fields, at an offset in bytes.
  struct Run {
    std::size_t offset;
    std::span<const std::byte> bytes;
  };

  struct RowPart {
    int row;
    std::size_t offset;
    std::span<std::byte> to;
  };

  virtual ~HeapAccess() = default;

  virtual void read_array(std::size_t object, std::size_t offset, std::span<std::byte> to,
                          CopyStyle style) noexcept = 0;
  /// The same, for a few rows in a batch of PackedRows.
  virtual void read_rows(std::size_t batch, std::span<const RowPart> parts) noexcept = 0;
  virtual void write(std::size_t object, std::span<const Run> runs, CopyStyle style) noexcept = 0;
  /// Whether some native memory could not be copied, as when its file has been cut short.
  [[nodiscard]] virtual bool has_failed() const = 0;

  // These are for the calling thread.
  /// Merges what a kernel's updates have come to into a field, or into all elements.
  virtual void merge(std::size_t object, const compiler::Slot& slot, Changes changes) noexcept = 0;
  virtual void enter_monitor(std::size_t object) noexcept = 0;
  virtual void exit_monitor(std::size_t object) noexcept = 0;
};

/// The real object behind one of an image's.
struct FoundObject {
  /// A kept handle of the object, or of an array that has it at `row`. Null for an object that is
  /// done with once its fields are copied.
  Handle handle;
  /// The first node that it was met as.
  const compiler::Node* node;
  std::optional<int> row{};
  bool taken_for_constant = false;
  bool met_as_other = false;
  /// For native memory, which has no handle.
  std::byte* address = nullptr;

  /// Calls `store` with each field in a run of the object's record, and with its new value in the
  /// form of HeapReader::primitive_field.
  template <class Store>
  void for_each_field_in(const HeapAccess::Run& run, const Store& store) const {
    for (const auto& [field, offset] : node->written_fields) {
      if (offset < run.offset || offset >= run.offset + run.bytes.size()) continue;
      std::uint64_t value = 0;
      std::memcpy(&value, &run.bytes[offset - run.offset], compiler::width(field->type()));
      store(*field, value);
    }
  }
};

}  // namespace offload
