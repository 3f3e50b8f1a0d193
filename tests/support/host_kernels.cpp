#include "support/host_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "device/units.hpp"
#include "generated/launch_block.hpp"
#include "narrow_tiles.hpp"
#include "sort/cpu_sort.hpp"
#include "transfer/narrow_array.hpp"

namespace offload::test {
namespace {

using kernels::Gather;
using kernels::Merge;
using kernels::Permutation;
using kernels::Selection;
using kernels::Sort;
using kernels::Tiles;

/// As on a GPU, the buffer depends on the keys' number and on their varying bits.
std::byte* result(const Sort& job) {
  const auto bits = static_cast<std::size_t>(std::bit_width(job.keys.varying_code_bits()));
  return (job.keys.count + divide_up(bits, 8)) % 2 == 1 ? job.spare : job.keys.data;
}
std::byte* result(const Merge& job) { return job.to; }
std::byte* result(const Permutation& job) { return job.indices.at(job.keys.count % 2); }
std::byte* result(const Gather& job) { return job.to; }
std::byte* result(const Selection& job) { return job.to; }
std::byte* result(const kernels::IndexSelection& job) { return job.to; }
std::byte* result(const Tiles& job) { return job.data; }
std::byte* result(const kernels::Changes& job) { return job.bits; }

class Runner {
 public:
  explicit Runner(const BufferCheck& check) : check_(check) {}

  void operator()(const Sort& job) const {
    check_varying_bits(job.keys);
    const std::span keys = bytes_of(job.keys);
    spoil(job.spare, keys.size());
    for_each_segment(job.keys, job.segments, [&](Index /*first*/, std::span<std::byte> segment) {
      cpu_sort(segment, job.keys.width, job.keys.code);
    });
    if (job.leaves_codes) {
      with_signed_type(job.keys.width, [&]<class Key>(Key) {
        for (Key& key : view<Key>(job.keys.data, job.keys.count)) {
          key = KeyOrder<Key>::encode(job.keys.code, key);
        }
      });
    }
    if (result(job) == job.spare) std::swap_ranges(keys.begin(), keys.end(), job.spare);
  }

  void operator()(const Merge& job) const {
    const std::size_t count = job.first.count + job.second.count;
    spoil(job.to, count * job.first.width);
    with_signed_type(job.first.width, [&]<class Key>(Key) {
      const std::span merged = view<Key>(job.to, count);
      std::ranges::merge(view<const Key>(job.first.data, job.first.count),
                         view<const Key>(job.second.data, job.second.count), merged.begin());
      for (Key& key : merged) key = KeyOrder<Key>::decode(job.first.code, key);
    });
  }

  void operator()(const Permutation& job) const {
    check_varying_bits(job.keys);
    const std::size_t count = job.keys.count;
    const std::size_t width = job.keys.width;
    for (std::byte* codes : job.codes) spoil(codes, count * Permutation::code_width(width));
    for (std::byte* indices : job.indices) spoil(indices, count * sizeof(Index));
    for_each_segment(job.keys, job.segments, [&](Index first, std::span<std::byte> segment) {
      const std::span indices =
          view<Index>(result(job), count).subspan(first, segment.size() / width);
      cpu_argsort(segment, width, job.keys.code, indices);
      for (Index& index : indices) index += first;
    });
  }

  void operator()(const Gather& job) const {
    const std::span indices = view<const Index>(job.indices, job.count);
    check_(job.from, (std::ranges::max(indices) + std::size_t{1}) * job.width);
    spoil(job.to, job.count * job.width);
    cpu_gather(job.from, job.width, indices, job.to);
  }

  void operator()(const Selection& job) const {
    const std::span keys = bytes_of(job.keys);
    std::vector sorted(keys.begin(), keys.end());
    cpu_sort(sorted, job.keys.width, job.keys.code);
    // Backwards, since the real kernel promises no order.
    std::vector<Index> ranks{job.rank};
    while (job.with_earlier && ranks.back() > 0) ranks.push_back(ranks.back() - 1);
    spoil(job.to, ranks.size() * job.keys.width);
    cpu_gather(sorted.data(), job.keys.width, ranks, job.to);
  }

  void operator()(const kernels::IndexSelection& job) const {
    std::vector<Index> indices(job.keys.count);
    cpu_argsort(bytes_of(job.keys), job.keys.width, job.keys.code, indices);
    indices.resize(job.count);
    // The real kernel promises an order only among equal keys.
    std::ranges::sort(indices);
    std::ranges::copy(indices, view<Index>(job.to, job.count).begin());
  }

  void operator()(const Tiles& job) const {
    const std::span data = view<std::byte>(job.data, job.count * tiles::kTileBytes);
    std::vector before(data.begin(), data.end());
    spoil(job.data, data.size());
    const bool narrows = job.change == Tiles::Change::kNarrow;
    SpanArray keys(narrows ? std::span(before) : data);
    NarrowArray narrow(keys, job.width, view<std::byte>(job.planes, job.count));
    if (narrows) return narrow.read(0, data, CopyStyle::kCached);
    narrow.write(0, before, CopyStyle::kCached);
  }

  void operator()(const kernels::Changes& job) const {
    const std::span now = view<const std::byte>(job.now, job.bytes);
    const std::span before = view<std::byte>(job.before, job.bytes);
    const std::span bits = view<std::byte>(job.bits, job.bytes / job.width / 8);
    const std::span chunks = view<java::Chunk>(job.chunks, divide_up(job.bytes, java::kChunkBytes));
    std::ranges::fill(bits, std::byte{});
    for (std::size_t index = 0, at = 0; at < job.bytes; ++index, at += job.width) {
      const bool has_changed = std::memcmp(&now[at], &before[at], job.width) != 0;
      java::Chunk& chunk = chunks[at / java::kChunkBytes];
      (has_changed ? chunk.written : chunk.has_gaps) = true;
      if (has_changed) bits[index / 8] |= std::byte{1} << index % 8;
    }
    std::ranges::copy(now, before.begin());
  }

  void spoil(std::byte* start, std::size_t bytes) const {
    if (bytes > 0) std::ranges::fill(view<std::byte>(start, bytes), std::byte{0xEE});
  }

 private:
  /// The sorts here skip no bits, so they would not show a wrong claim.
  void check_varying_bits(const kernels::Keys& keys) const {
    if (keys.varying_bits == kernels::kAllBits) return;
    with_signed_type(keys.width, [&]<class Key>(Key) {
      const std::span all = this->view<const Key>(keys.data, keys.count);
      const auto code = [&](Key key) { return KeyOrder<Key>::encode_unsigned(keys.code, key); };
      std::uint64_t varying = 0;
      for (const Key key : all) varying |= std::uint64_t{code(key)} ^ code(all[0]);
      if ((varying & ~keys.varying_code_bits()) != 0) std::abort();
    });
  }

  void for_each_segment(const kernels::Keys& keys, const kernels::Segments& segments,
                        const std::function<void(Index first, std::span<std::byte>)>& visit) const {
    const std::array<Index, 2> everything{0, keys.count};
    const std::span<const Index> offsets =
        segments.count > 0 ? view<const Index>(segments.offsets, segments.count + 1) : everything;
    for (std::size_t end = 1; end < offsets.size(); ++end) {
      const Index first = offsets[end - 1] - offsets[0];
      visit(first, bytes_of(keys).subspan(first * keys.width,
                                          (offsets[end] - offsets[end - 1]) * keys.width));
    }
  }

  template <class T, class Byte>
  std::span<T> view(Byte* start, std::size_t count) const {
    check_(start, count * sizeof(T));
    return {reinterpret_cast<T*>(start), count};
  }

  [[nodiscard]] std::span<std::byte> bytes_of(const kernels::Keys& keys) const {
    return view<std::byte>(keys.data, keys.count * keys.width);
  }

  const BufferCheck& check_;
};

}  // namespace

std::size_t host_scratch_bytes(const kernels::Kernel& kernel) {
  const auto* sort = std::get_if<Sort>(&kernel);
  return sort != nullptr ? 1 + sort->keys.count / 32 : 100;
}

std::byte* result_of(const kernels::Kernel& kernel) {
  return std::visit([](const auto& job) { return result(job); }, kernel);
}

void run_on_host(const kernels::Kernel& kernel, const BufferCheck& check) {
  std::visit(
      [runner = Runner(check)](const auto& job) {
        runner.spoil(job.scratch.data, job.scratch.bytes);
        runner(job);
      },
      kernel);
}

}  // namespace offload::test
