#include "sort/cpu_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "device/device.hpp"
#include "key_order.hpp"

namespace offload {
namespace {

/// vqsort takes no bytes, and 16-bit keys only on a few processors; counting is faster anyway.
template <class Key>
void sort_narrow(std::span<Key> keys) {
  constexpr std::size_t kValues = std::size_t{1} << (8 * sizeof(Key));
  constexpr int kLowest = -static_cast<int>(kValues / 2);
  if (keys.size() < kValues / 64) {
    std::ranges::sort(keys);
    return;
  }
  std::vector<std::size_t> counts(kValues);
  for (const Key key : keys) ++counts[static_cast<std::size_t>(key - kLowest)];
  auto out = keys.begin();
  int value = kLowest;
  for (const std::size_t count : counts) out = std::fill_n(out, count, static_cast<Key>(value++));
}

template <class Key>
void sort_signed(std::span<Key> keys) {
  if constexpr (sizeof(Key) <= 2) {
    sort_narrow(keys);
  } else {
    thread_local const hwy::Sorter vqsort;
    vqsort(keys.data(), keys.size(), hwy::SortAscending());
  }
}

}  // namespace

void cpu_sort(KeyType type, std::span<std::byte> keys) {
  with_signed_type(type.width, [&]<class Key>(Key) {
    const std::span bits(reinterpret_cast<Key*>(keys.data()), keys.size() / sizeof(Key));
    const KeyMap map = key_map(type);
    if (map == KeyMap::kNone) return sort_signed(bits);
    for (Key& key : bits) key = KeyOrder<Key>::encode(map, key);
    sort_signed(bits);
    for (Key& key : bits) key = KeyOrder<Key>::decode(map, key);
  });
}

Shape sample_shape(KeyType type, std::span<const std::byte> keys) {
  std::array<std::uint64_t, 32> sample{};
  // An odd stride does not fall into step with data whose period is a power of two.
  const std::size_t stride = ((keys.size() / type.width / sample.size() - 1) | 1U) * type.width;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    std::memcpy(&sample.at(i), &keys[i * stride], type.width);
  }
  cpu_sort(KeyType::of<std::int64_t>(), std::as_writable_bytes(std::span(sample)));
  const std::size_t values = sample.size() - std::ranges::unique(sample).size();
  if (values <= 3) return Shape::kFewValues;
  return values <= 24 ? Shape::kRepeats : Shape::kRandom;
}

}  // namespace offload
