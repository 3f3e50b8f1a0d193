#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_merge.cuh>

#include "launch.hpp"
#include "narrow_tiles.hpp"

namespace offload::kernels {
namespace {

template <class Key>
struct Decode {
  KeyCode code;

  __device__ Key operator()(Key encoded) const { return KeyOrder<Key>::decode(code, encoded); }
};

cudaError_t merge(const Merge& job, void* scratch, std::size_t& scratch_bytes,
                  cudaStream_t stream) {
  return tiles::with_bits_type(job.first.width, [&](auto zero) {
    using Key = std::make_signed_t<decltype(zero)>;
    const auto keys = thrust::make_transform_output_iterator(reinterpret_cast<Key*>(job.to),
                                                             Decode<Key>{job.first.code});
    return cub::DeviceMerge::MergeKeys(
        scratch, scratch_bytes, reinterpret_cast<Key*>(job.first.data), job.first.count,
        reinterpret_cast<Key*>(job.second.data), job.second.count, keys, {}, stream);
  });
}

}  // namespace

cudaError_t size_scratch(const Merge& job, std::size_t& bytes) {
  return merge(job, nullptr, bytes, nullptr);
}

cudaError_t launch(const Merge& job, cudaStream_t stream, void*& result) {
  result = job.to;
  std::size_t scratch_bytes = job.scratch.bytes;
  return merge(job, job.scratch.data, scratch_bytes, stream);
}

}  // namespace offload::kernels
