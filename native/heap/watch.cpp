#include "heap/watch.hpp"

#include <algorithm>

namespace offload {

void Watch::add_array(HeapReader& heap, Handle array, compiler::Type type, std::size_t bytes) {
  arrays_.push_back({array, type, std::vector<std::byte>(bytes)});
  heap.primitive_elements(array, type, arrays_.back().elements);
}

bool Watch::has_changed(HeapReader& heap) const {
  const auto field_differs = [&](const WatchedField& one) {
    if (one.field->type() != compiler::Type::kReference)
      return heap.primitive_field(one.object, *one.field) != one.bits;
    const LocalHandle now(heap, heap.reference_field(one.object, *one.field));
    return now == nullptr || one.target == nullptr ? now != one.target
                                                   : !heap.same(now, one.target);
  };
  const auto array_differs = [&](const WatchedArray& one) {
    std::vector<std::byte> now(one.elements.size());
    heap.primitive_elements(one.array, one.type, now);
    return now != one.elements;
  };
  return std::ranges::any_of(fields_, field_differs) || std::ranges::any_of(arrays_, array_differs);
}

}  // namespace offload
