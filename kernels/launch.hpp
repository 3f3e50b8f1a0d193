#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "kernels.hpp"

namespace offload::kernels {

inline constexpr unsigned kBlockThreads = 256;

constexpr unsigned blocks_for(std::uint32_t threads) {
  return (threads + kBlockThreads - 1) / kBlockThreads;
}

/// One 16-byte load or store per thread keeps narrow keys at full memory speed.
template <class Key>
struct alignas(16) Pack {
  static constexpr unsigned kKeys = 16 / sizeof(Key);
  static constexpr unsigned count_for(std::uint32_t count) { return (count + kKeys - 1) / kKeys; }

  Key keys[kKeys];  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array's
                    // members.
};

/// The bits that a radix sort looks at, of which there is at least one.
struct BitRange {
  static BitRange of(const Keys& keys) {
    const std::uint64_t varying = keys.varying_code_bits();
    if (varying == 0) return {0, 1};
    return {__builtin_ctzll(varying), 64 - __builtin_clzll(varying)};
  }

  int first;
  int end;
};

#ifdef __CUDACC__
/// The segment that holds the key at `index`.
inline __device__ std::uint32_t segment_of(std::uint32_t index, const Segments& segments) {
  const auto* offsets = reinterpret_cast<const std::uint32_t*>(segments.offsets);
  const std::uint32_t position = offsets[0] + index;
  std::uint32_t low = 0;
  for (std::uint32_t high = segments.count; high - low > 1;) {
    const std::uint32_t middle = low + (high - low) / 2;
    if (offsets[middle] <= position) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}
#endif

// Each sets `bytes` to the scratch space that the kernel needs, and reads none of its pointers.
cudaError_t size_scratch(const Sort& job, std::size_t& bytes);
cudaError_t size_scratch(const Merge& job, std::size_t& bytes);
cudaError_t size_scratch(const Permutation& job, std::size_t& bytes);
cudaError_t size_scratch(const Selection& job, std::size_t& bytes);
cudaError_t size_scratch(const IndexSelection& job, std::size_t& bytes);
template <class NeedsNone>
cudaError_t size_scratch(const NeedsNone& /*job*/, std::size_t& bytes) {
  bytes = 0;
  return cudaSuccess;
}

// Each queues the kernel, and sets `result` to the buffer that will hold what it makes.
cudaError_t launch(const Sort& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Merge& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Permutation& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Gather& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Selection& job, cudaStream_t stream, void*& result);
cudaError_t launch(const IndexSelection& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Tiles& job, cudaStream_t stream, void*& result);
cudaError_t launch(const Changes& job, cudaStream_t stream, void*& result);

/// Fails if this build has no code that the current device can run.
cudaError_t check_kernel_image();

}  // namespace offload::kernels
