// Stable orders. Two of CUB's sorts serve every type of key and value: narrow keys are widened,
// and values follow their indices in a gather.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "launch.hpp"

namespace offload::kernels {
namespace {

using Index = std::uint32_t;

template <class Key>
using Code = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

template <class T>
cub::DoubleBuffer<T> double_buffer(const std::array<std::byte*, 2>& buffers) {
  return {reinterpret_cast<T*>(buffers[0]), reinterpret_cast<T*>(buffers[1])};
}

template <class Key>
__global__ void number_keys(const Key* keys, Index count, KeyCode code, Code<Key>* codes,
                            Index* indices) {
  const Index index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index >= count) return;
  codes[index] = KeyOrder<Key>::encode_unsigned(code, keys[index]);
  indices[index] = index;
}

__global__ void find_segments(const Index* indices, Index count, Segments segments, Index* found) {
  const Index index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index < count) found[index] = segment_of(indices[index], segments);
}

template <class Element>
__global__ void gather(const Element* from, const Index* indices, Index count, Element* to) {
  const Index index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index < count) to[index] = from[indices[index]];
}

template <class C>
cudaError_t sort_indices(const Permutation& job, cub::DoubleBuffer<Index>& indices, BitRange bits,
                         cudaStream_t stream) {
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) return error;
  auto codes = double_buffer<C>(job.codes);
  std::size_t scratch_bytes = job.scratch.bytes;
  return cub::DeviceRadixSort::SortPairs(job.scratch.data, scratch_bytes, codes, indices,
                                         job.keys.count, bits.first, bits.end, stream);
}

template <class C>
cudaError_t size_index_sort(Index count, std::size_t& bytes) {
  cub::DoubleBuffer<C> codes;
  cub::DoubleBuffer<Index> indices;
  return cub::DeviceRadixSort::SortPairs(nullptr, bytes, codes, indices, count);
}

}  // namespace

cudaError_t size_scratch(const Permutation& job, std::size_t& bytes) {
  std::size_t for_wide_keys = 0;
  cudaError_t error = size_index_sort<std::uint32_t>(job.keys.count, bytes);
  if (error == cudaSuccess && job.keys.width == 8) {
    error = size_index_sort<std::uint64_t>(job.keys.count, for_wide_keys);
  }
  bytes = std::max(bytes, for_wide_keys);
  return error;
}

cudaError_t launch(const Permutation& job, cudaStream_t stream, void*& result) {
  const Index count = job.keys.count;
  auto indices = double_buffer<Index>(job.indices);
  cudaError_t error = with_signed_type(job.keys.width, [&](auto zero) {
    using Key = decltype(zero);
    number_keys<<<blocks_for(count), kBlockThreads, 0, stream>>>(
        reinterpret_cast<const Key*>(job.keys.data), count, job.keys.code,
        reinterpret_cast<Code<Key>*>(job.codes[0]), indices.Current());
    return sort_indices<Code<Key>>(job, indices, BitRange::of(job.keys), stream);
  });
  // A second stable sort, by segment, costs the same however long or uneven the segments are.
  if (error == cudaSuccess && job.segments.count > 1) {
    find_segments<<<blocks_for(count), kBlockThreads, 0, stream>>>(
        indices.Current(), count, job.segments, reinterpret_cast<Index*>(job.codes[0]));
    error =
        sort_indices<Index>(job, indices, {0, 32 - __builtin_clz(job.segments.count - 1)}, stream);
  }
  result = indices.Current();
  return error;
}

cudaError_t launch(const Gather& job, cudaStream_t stream, void*& result) {
  result = job.to;
  return with_signed_type(job.width, [&](auto zero) {
    using Element = decltype(zero);
    gather<<<blocks_for(job.count), kBlockThreads, 0, stream>>>(
        reinterpret_cast<const Element*>(job.from), reinterpret_cast<const Index*>(job.indices),
        job.count, reinterpret_cast<Element*>(job.to));
    return cudaGetLastError();
  });
}

}  // namespace offload::kernels
