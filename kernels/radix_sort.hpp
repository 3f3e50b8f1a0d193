#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "key_order.hpp"

namespace offload::kernels {

/// Device memory for one sort. `keys` and `spare` are 16-byte aligned and padded to a multiple of
/// 16 bytes; the padding may be overwritten.
struct SortBuffers {
  void* keys;
  void* spare;
  void* scratch;
  std::size_t scratch_bytes;
};

cudaError_t sort_scratch_bytes(std::size_t width, std::uint32_t count, std::size_t& bytes);

/// Queues an ascending sort. `sorted` is set to `keys` or `spare`, whichever will hold the result.
cudaError_t sort(std::size_t width, KeyMap map, std::uint32_t count, const SortBuffers& buffers,
                 cudaStream_t stream, void*& sorted);

/// Fails if this build has no code that the current device can run.
cudaError_t check_kernel_image();

}  // namespace offload::kernels
