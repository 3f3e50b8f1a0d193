#include "radix_sort.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace offload::kernels {
namespace {

constexpr unsigned kBlockThreads = 256;

// One 16-byte load and store per thread keeps narrow keys at full memory speed.
template <class Key>
struct alignas(16) Pack {
  static constexpr unsigned kKeys = 16 / sizeof(Key);
  Key keys[kKeys];
};

enum class Direction { kEncode, kDecode };

template <class Key>
__global__ void map_packs(Pack<Key>* packs, unsigned count, KeyMap map, Direction direction) {
  const unsigned index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index >= count) return;
  Pack<Key> pack = packs[index];
  for (Key& key : pack.keys) {
    key = direction == Direction::kEncode ? KeyOrder<Key>::encode(map, key)
                                          : KeyOrder<Key>::decode(map, key);
  }
  packs[index] = pack;
}

template <class Key>
cudaError_t map_keys(Key* keys, std::uint32_t count, KeyMap map, Direction direction,
                     cudaStream_t stream) {
  if (map == KeyMap::kNone) return cudaSuccess;
  const unsigned packs = (count + Pack<Key>::kKeys - 1) / Pack<Key>::kKeys;
  const unsigned blocks = (packs + kBlockThreads - 1) / kBlockThreads;
  map_packs<<<blocks, kBlockThreads, 0, stream>>>(reinterpret_cast<Pack<Key>*>(keys), packs, map,
                                                  direction);
  return cudaGetLastError();
}

}  // namespace

cudaError_t sort_scratch_bytes(std::size_t width, std::uint32_t count, std::size_t& bytes) {
  return with_signed_type(width, [&](auto zero) {
    cub::DoubleBuffer<decltype(zero)> keys;
    return cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, count);
  });
}

cudaError_t sort(std::size_t width, KeyMap map, std::uint32_t count, const SortBuffers& buffers,
                 cudaStream_t stream, void*& sorted) {
  return with_signed_type(width, [&](auto zero) {
    using Key = decltype(zero);
    cub::DoubleBuffer<Key> keys(static_cast<Key*>(buffers.keys), static_cast<Key*>(buffers.spare));
    std::size_t scratch_bytes = buffers.scratch_bytes;
    cudaError_t error = map_keys(keys.Current(), count, map, Direction::kEncode, stream);
    if (error != cudaSuccess) return error;
    error = cub::DeviceRadixSort::SortKeys(buffers.scratch, scratch_bytes, keys, count, 0,
                                           8 * sizeof(Key), stream);
    if (error != cudaSuccess) return error;
    sorted = keys.Current();
    return map_keys(keys.Current(), count, map, Direction::kDecode, stream);
  });
}

cudaError_t check_kernel_image() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, map_packs<std::int32_t>);
}

}  // namespace offload::kernels
