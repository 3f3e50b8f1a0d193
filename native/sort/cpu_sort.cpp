#include "sort/cpu_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "sort/sort_data.hpp"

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

template <class T, class Byte>
std::span<T> span_of(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Sorts by the codes' high halves, each packed with its index, and then any ties by the low ones.
template <class Key>
void argsort(std::span<const Key> keys, KeyCode code, std::span<Index> permutation) {
  constexpr unsigned kHighShift = sizeof(Key) == 8 ? 32 : 0;
  std::vector<std::int64_t> packed(keys.size());
  const auto pack = [&](Index index, unsigned shift) {
    const std::uint64_t bits = KeyOrder<Key>::encode_unsigned(code, keys[index]);
    return static_cast<std::int64_t>(((bits >> shift) << 32U | index) ^ std::uint64_t{1} << 63U);
  };
  for (Index index = 0; index < keys.size(); ++index) packed[index] = pack(index, kHighShift);
  sort_signed(std::span(packed));
  for (auto first = packed.begin(); kHighShift > 0 && first != packed.end();) {
    const auto end = std::find_if(first, packed.end(), [high = *first >> 32](std::int64_t entry) {
      return entry >> 32 != high;
    });
    if (const std::span ties(first, end); ties.size() > 1) {
      for (std::int64_t& entry : ties) entry = pack(static_cast<Index>(entry), 0);
      sort_signed(ties);
    }
    first = end;
  }
  std::ranges::transform(packed, permutation.begin(),
                         [](std::int64_t entry) { return static_cast<Index>(entry); });
}

void sort_pairs(const SortJob& job, const detail::Request& request, KeyCode code) {
  std::vector<Index> permutation(job.count);
  std::vector<std::byte> before(std::max(request.keys.size(), request.values.size()));
  cpu_argsort(request.keys, job.type.width, code, permutation);
  const auto rearrange = [&](std::span<std::byte> column, std::size_t width) {
    std::ranges::copy(column, before.begin());
    cpu_gather(before.data(), width, permutation, column.data());
  };
  rearrange(request.result, job.type.width);
  rearrange(request.values, job.value_width);
}

/// The `k` least of `entry(0)` to `entry(count - 1)`, in any order. It takes one pass, which keeps
/// up to 2k candidates and drops the worse half whenever they fill up.
template <class EntryAt>
auto least_entries(std::size_t count, std::size_t k, const EntryAt& entry_at) {
  const std::size_t most = 2 * k + 1024;
  std::vector<decltype(entry_at(0))> entries;
  const auto keep_best = [&] {
    std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(k) - 1);
    entries.resize(k);
    return entries.back();
  };
  std::size_t index = 0;
  for (; index < k; ++index) entries.push_back(entry_at(index));
  for (auto worst = keep_best(); index < count; ++index) {
    const auto entry = entry_at(index);
    if (entry >= worst) continue;
    entries.push_back(entry);
    if (entries.size() == most) worst = keep_best();
  }
  keep_best();
  return entries;
}

template <class Key>
void top_k(std::span<const Key> keys, KeyCode code, std::span<Key> top) {
  std::vector codes = least_entries(keys.size(), top.size(), [&](std::size_t index) {
    return KeyOrder<Key>::encode(code, keys[index]);
  });
  sort_signed(std::span(codes));
  std::ranges::transform(codes, top.begin(),
                         [&](Key encoded) { return KeyOrder<Key>::decode(code, encoded); });
}

template <class Key>
void top_k(std::span<const Key> keys, KeyCode code, std::span<Key> top, std::span<Index> indices) {
  std::vector entries = least_entries(keys.size(), top.size(), [&](std::size_t index) {
    return std::pair(KeyOrder<Key>::encode(code, keys[index]), static_cast<Index>(index));
  });
  std::ranges::sort(entries);
  for (std::size_t place = 0; place < top.size(); ++place) {
    indices[place] = entries[place].second;
    top[place] = keys[indices[place]];
  }
}

template <class Key>
void select(std::span<const Key> keys, KeyCode code, std::span<const Index> ranks,
            std::span<Key> selected) {
  std::vector<Key> codes(keys.size());
  std::ranges::transform(keys, codes.begin(),
                         [&](Key key) { return KeyOrder<Key>::encode(code, key); });
  if (ranks.size() == 1) {
    std::ranges::nth_element(codes, codes.begin() + ranks[0]);
  } else {
    sort_signed(std::span(codes));
  }
  std::ranges::transform(ranks, selected.begin(),
                         [&](Index rank) { return KeyOrder<Key>::decode(code, codes[rank]); });
}

}  // namespace

void cpu_sort(std::span<std::byte> keys, std::size_t width, KeyCode code) {
  with_signed_type(width, [&]<class Key>(Key) {
    const std::span bits = span_of<Key>(keys);
    if (code.is_identity()) return sort_signed(bits);
    for (Key& key : bits) key = KeyOrder<Key>::encode(code, key);
    sort_signed(bits);
    for (Key& key : bits) key = KeyOrder<Key>::decode(code, key);
  });
}

void cpu_argsort(std::span<const std::byte> keys, std::size_t width, KeyCode code,
                 std::span<Index> permutation) {
  with_signed_type(width,
                   [&]<class Key>(Key) { argsort(span_of<const Key>(keys), code, permutation); });
}

void cpu_gather(const std::byte* from, std::size_t width, std::span<const Index> indices,
                std::byte* to) {
  with_signed_type(width, [&]<class Element>(Element) {
    // By memcpy, since a value may be aligned less strictly than an integer of its size.
    for (const Index index : indices) {
      std::memcpy(to, from + index * sizeof(Element), sizeof(Element));
      to += sizeof(Element);
    }
  });
}

void run_on_cpu(const SortJob& job, const detail::Request& request) {
  if (request.result.empty()) return;
  const KeyCode code = key_code(job, request.order, request.byte_order);
  const std::size_t width = job.type.width;
  const std::span positions = request.positions;
  if (job.selects()) {
    with_signed_type(width, [&]<class Key>(Key) {
      const std::span keys = span_of<const Key>(request.keys);
      const std::span result = span_of<Key>(request.result);
      if (job.selects_indices()) return top_k(keys, code, result, span_of<Index>(request.values));
      if (job.operation == Operation::kTopK) return top_k(keys, code, result);
      select(keys, code, positions, result);
    });
  } else if (job.segmented()) {
    for (std::size_t part = 0; part < job.parts; ++part) {
      cpu_sort(request.result.subspan((positions[part] - positions[0]) * width,
                                      (positions[part + 1] - positions[part]) * width),
               width, code);
    }
  } else if (job.operation == Operation::kArgsort) {
    cpu_argsort(request.keys, width, code, span_of<Index>(request.result));
  } else if (job.operation == Operation::kSortPairs) {
    sort_pairs(job, request, code);
  } else {
    cpu_sort(request.result, width, code);
  }
}

Shape sample_shape(KeyType type, std::span<const std::byte> keys) {
  std::array<std::uint64_t, 32> sample{};
  // An odd stride does not fall into step with data whose period is a power of two.
  const std::size_t stride = ((keys.size() / type.width / sample.size() - 1) | 1U) * type.width;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    std::memcpy(&sample.at(i), &keys[i * stride], type.width);
  }
  cpu_sort(std::as_writable_bytes(std::span(sample)), sizeof(std::uint64_t), {});
  const std::size_t values = sample.size() - std::ranges::unique(sample).size();
  if (values <= 3) return Shape::kFewValues;
  return values <= 24 ? Shape::kRepeats : Shape::kRandom;
}

}  // namespace offload
