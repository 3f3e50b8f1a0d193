#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <vector>

#include "heap/heap_reader.hpp"

namespace offload {

/// What a call reads that is volatile, atomic or under a lock, as it was when the call read it. A
/// kernel sees only that moment, so its work counts only while they stay so. All handles are kept
/// ones.
class Watch {
 public:
  explicit Watch(std::pmr::memory_resource* memory)
      : fields_(memory), elements_(memory), arrays_(memory) {}

  void add_number(Handle object, const compiler::Field& field, std::uint64_t bits) {
    fields_.push_back({object, &field, bits, nullptr});
  }
  void add_reference(Handle object, const compiler::Field& field, Handle target) {
    fields_.push_back({object, &field, 0, target});
  }
  void add_element(Handle array, int position, Handle target) {
    elements_.push_back({array, position, target});
  }
  /// Returns its copy of those bytes of a primitive array, which lasts as long as this does.
  const std::byte* add_array(HeapReader& heap, Handle array, compiler::Type type,
                             std::size_t offset, std::size_t bytes);

  [[nodiscard]] bool is_empty() const {
    return fields_.empty() && elements_.empty() && arrays_.empty();
  }
  [[nodiscard]] bool has_changed(HeapReader& heap) const;

 private:
  struct WatchedField {
    Handle object;
    const compiler::Field* field;
    std::uint64_t bits;
    Handle target;
  };
  struct WatchedElement {
    Handle array;
    int position;
    Handle target;
  };
  struct WatchedArray {
    Handle array;
    compiler::Type type;
    std::size_t offset;
    std::pmr::vector<std::byte> elements;
  };

  std::pmr::vector<WatchedField> fields_;
  std::pmr::vector<WatchedElement> elements_;
  std::pmr::deque<WatchedArray> arrays_;
};

}  // namespace offload
