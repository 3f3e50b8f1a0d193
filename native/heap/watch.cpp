#include "heap/watch.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace offload {

const std::byte* Watch::add_array(HeapReader& heap, Handle array, compiler::Type type,
                                  std::size_t offset, std::size_t bytes) {
  arrays_.push_back(
      {array, type, offset, std::pmr::vector<std::byte>(bytes, arrays_.get_allocator())});
  heap.primitive_elements(array, type, offset, arrays_.back().elements);
  return arrays_.back().elements.data();
}

bool Watch::has_changed(HeapReader& heap) const {
  const auto differs = [&](Handle local, Handle target) {
    const LocalHandle now(heap, local);
    return now == nullptr || target == nullptr ? now != target : !heap.same(now, target);
  };
  const auto field_differs = [&](const WatchedField& one) {
    return one.field->type() == compiler::Type::kReference
               ? differs(heap.reference_field(one.object, *one.field), one.target)
               : heap.primitive_field(one.object, *one.field) != one.bits;
  };
  const auto element_differs = [&](const WatchedElement& one) {
    return differs(heap.element(one.array, one.position), one.target);
  };
  alignas(std::uint64_t) std::array<std::byte, 4096> buffer{};
  const auto array_differs = [&](const WatchedArray& one) {
    for (std::size_t at = 0; at < one.elements.size(); at += buffer.size()) {
      const auto now = std::span(buffer).first(std::min(buffer.size(), one.elements.size() - at));
      heap.primitive_elements(one.array, one.type, one.offset + at, now);
      if (std::memcmp(now.data(), &one.elements[at], now.size()) != 0) return true;
    }
    return false;
  };
  return std::ranges::any_of(fields_, field_differs) ||
         std::ranges::any_of(elements_, element_differs) ||
         std::ranges::any_of(arrays_, array_differs);
}

}  // namespace offload
