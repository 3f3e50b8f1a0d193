#include "heap/reach.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace offload {
namespace {

bool are_ints(auto... values) { return (std::in_range<std::int32_t>(values) && ...); }

/// A null array has no link, and its bytes are zeros.
std::uint32_t input_at(std::size_t offset, const HeapImage& image) {
  const auto link = std::ranges::find(image.links_in_inputs, offset, &HeapImage::Link::at);
  if (link != image.links_in_inputs.end()) {
    return static_cast<std::uint32_t>(image.objects[link->object].length);
  }
  std::uint32_t value = 0;
  std::memcpy(&value, &image.inputs[offset], sizeof value);
  return value;
}

/// How far the index gets from where the loop's first iteration has it.
std::optional<std::int64_t> travel_in(const compiler::AffineAccess::Loop& loop,
                                      const HeapImage& image) {
  // A negative distance may be a very long one that has wrapped.
  const std::int64_t distance = value_of(loop.distance, image);
  if (distance < 0 || (loop.bound && !are_ints(value_of(*loop.bound, image) + loop.counter_step))) {
    return std::nullopt;
  }
  const std::int64_t last = std::max<std::int64_t>(distance - 1, 0) / std::abs(loop.counter_step);
  const std::int64_t travel = last * value_of(loop.step, image);
  return are_ints(travel) ? std::optional(travel) : std::nullopt;
}

std::optional<Reach> reach_of_one(const compiler::AffineAccess& access, const HeapImage& image) {
  const std::int64_t start = value_of(access.start, image);
  Reach reach{value_of(access.stride, image), start + access.least, start + access.most};
  for (const compiler::AffineAccess::Loop& loop : access.loops) {
    const std::optional<std::int64_t> travel = travel_in(loop, image);
    if (!travel) return std::nullopt;
    (*travel < 0 ? reach.least : reach.most) += *travel;
  }
  return reach;
}

}  // namespace

std::int32_t value_of(const compiler::InputSum& sum, const HeapImage& image) {
  std::uint32_t total = 0;
  for (const auto& [offsets, coefficient] : sum.terms()) {
    auto term = static_cast<std::uint32_t>(coefficient);
    for (const std::size_t offset : offsets) term *= input_at(offset, image);
    total += term;
  }
  return static_cast<std::int32_t>(total);
}

std::optional<Reach> reach_of(std::span<const compiler::AffineAccess> accesses,
                              const HeapImage& image, std::int64_t first, std::size_t count) {
  std::optional<Reach> all;
  for (const compiler::AffineAccess& access : accesses) {
    const std::optional<Reach> one = reach_of_one(access, image);
    if (!one) return std::nullopt;
    all = all ? Reach{one->stride, std::min(all->least, one->least), std::max(all->most, one->most)}
              : one;
  }
  if (!all || all->stride <= 0 || count == 0 || !are_ints(first, count, all->least, all->most)) {
    return std::nullopt;
  }
  const std::int64_t last = first + static_cast<std::int64_t>(count) - 1;
  const bool fits =
      are_ints(last) && are_ints(all->stride * first + all->least, all->stride * last + all->most);
  return fits ? all : std::nullopt;
}

}  // namespace offload
