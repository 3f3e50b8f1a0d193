#include <cub/device/device_radix_sort.cuh>

#include "launch.hpp"

namespace offload::kernels {
namespace {

enum class Direction { kEncode, kDecode };

template <class Key>
__global__ void map_packs(Pack<Key>* packs, unsigned count, KeyCode code, Direction direction) {
  const unsigned index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index >= count) return;
  Pack<Key> pack = packs[index];
  for (Key& key : pack.keys) {
    key = direction == Direction::kEncode ? KeyOrder<Key>::encode(code, key)
                                          : KeyOrder<Key>::decode(code, key);
  }
  packs[index] = pack;
}

template <class Key>
cudaError_t map_keys(Key* data, const Keys& keys, Direction direction, cudaStream_t stream) {
  if (keys.code.is_identity()) return cudaSuccess;
  const unsigned packs = Pack<Key>::count_for(keys.count);
  map_packs<<<blocks_for(packs), kBlockThreads, 0, stream>>>(reinterpret_cast<Pack<Key>*>(data),
                                                             packs, keys.code, direction);
  return cudaGetLastError();
}

/// Each key finds its place by counting those of its segment that come before it.
template <class Key>
__global__ void place_in_segments(const Key* __restrict__ codes, unsigned count, Segments segments,
                                  Key* __restrict__ sorted) {
  const unsigned index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index >= count) return;
  const auto* offsets = reinterpret_cast<const std::uint32_t*>(segments.offsets);
  const unsigned segment = segment_of(index, segments);
  const unsigned first = offsets[segment] - offsets[0];
  const unsigned end = offsets[segment + 1] - offsets[0];
  const Key own = codes[index];
  unsigned place = first;
  for (unsigned other = first; other < end; ++other) {
    place += codes[other] < own || (codes[other] == own && other < index) ? 1 : 0;
  }
  sorted[place] = own;
}

template <class Key>
cudaError_t sort_codes(const Sort& job, cub::DoubleBuffer<Key>& codes, cudaStream_t stream) {
  if (job.segments.count == 0) {
    std::size_t scratch_bytes = job.scratch.bytes;
    const BitRange bits = BitRange::of(job.keys);
    return cub::DeviceRadixSort::SortKeys(job.scratch.data, scratch_bytes, codes, job.keys.count,
                                          bits.first, bits.end, stream);
  }
  place_in_segments<<<blocks_for(job.keys.count), kBlockThreads, 0, stream>>>(
      codes.Current(), job.keys.count, job.segments, codes.Alternate());
  codes.selector ^= 1;
  return cudaGetLastError();
}

}  // namespace

cudaError_t size_scratch(const Sort& job, std::size_t& bytes) {
  return with_signed_type(job.keys.width, [&](auto zero) {
    cub::DoubleBuffer<decltype(zero)> keys;
    return cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, job.keys.count);
  });
}

cudaError_t launch(const Sort& job, cudaStream_t stream, void*& result) {
  return with_signed_type(job.keys.width, [&](auto zero) {
    using Key = decltype(zero);
    cub::DoubleBuffer<Key> keys(reinterpret_cast<Key*>(job.keys.data),
                                reinterpret_cast<Key*>(job.spare));
    cudaError_t error = map_keys(keys.Current(), job.keys, Direction::kEncode, stream);
    if (error != cudaSuccess) return error;
    error = sort_codes(job, keys, stream);
    if (error != cudaSuccess) return error;
    result = keys.Current();
    if (job.leaves_codes) return cudaSuccess;
    return map_keys(keys.Current(), job.keys, Direction::kDecode, stream);
  });
}

cudaError_t check_kernel_image() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, map_packs<std::int32_t>);
}

}  // namespace offload::kernels
