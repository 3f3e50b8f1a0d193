#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/heap_reader.hpp"

namespace offload {

/// The volatile fields and atomic arrays that a call reads, as they were when it read them. A
/// kernel sees only that moment, so its work counts only while they stay so. All handles are kept
/// ones.
class Watch {
 public:
  void add_number(Handle object, const compiler::Field& field, std::uint64_t bits) {
    fields_.push_back({object, &field, bits, nullptr});
  }
  void add_reference(Handle object, const compiler::Field& field, Handle target) {
    fields_.push_back({object, &field, 0, target});
  }
  void add_array(HeapReader& heap, Handle array, compiler::Type type, std::size_t bytes);

  [[nodiscard]] bool is_empty() const { return fields_.empty() && arrays_.empty(); }
  [[nodiscard]] bool has_changed(HeapReader& heap) const;

 private:
  struct WatchedField {
    Handle object;
    const compiler::Field* field;
    std::uint64_t bits;
    Handle target;
  };
  struct WatchedArray {
    Handle array;
    compiler::Type type;
    std::vector<std::byte> elements;
  };

  std::vector<WatchedField> fields_;
  std::vector<WatchedArray> arrays_;
};

}  // namespace offload
