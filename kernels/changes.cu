// Finds what kernels have changed in data that has stayed on the card.
#include "generated/launch_block.hpp"
#include "launch.hpp"

namespace offload::kernels {
namespace {

template <class Element>
__global__ void find_changes(const Element* now, Element* before, std::size_t count,
                             std::uint32_t* bits, java::Chunk* chunks) {
  const std::size_t index = std::size_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (index >= count) return;
  const Element value = now[index];
  const bool has_changed = value != before[index];
  if (has_changed) before[index] = value;
  const std::uint32_t of_warp = __ballot_sync(~0U, has_changed);
  if (index % java::kWarp != 0) return;
  bits[index / java::kWarp] = of_warp;
  java::Chunk& chunk = chunks[index * sizeof(Element) / java::kChunkBytes];
  if (of_warp != 0) chunk.written = true;
  if (of_warp != ~0U) chunk.has_gaps = true;
}

template <class Element>
cudaError_t launch_for(const Changes& job, cudaStream_t stream) {
  const std::size_t count = job.bytes / sizeof(Element);
  const auto blocks = static_cast<unsigned>((count + kBlockThreads - 1) / kBlockThreads);
  find_changes<<<blocks, kBlockThreads, 0, stream>>>(
      reinterpret_cast<const Element*>(job.now), reinterpret_cast<Element*>(job.before), count,
      reinterpret_cast<std::uint32_t*>(job.bits), reinterpret_cast<java::Chunk*>(job.chunks));
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch(const Changes& job, cudaStream_t stream, void*& result) {
  result = job.bits;
  switch (job.width) {
    case 1:
      return launch_for<std::uint8_t>(job, stream);
    case 2:
      return launch_for<std::uint16_t>(job, stream);
    case 4:
      return launch_for<std::uint32_t>(job, stream);
    default:
      return launch_for<std::uint64_t>(job, stream);
  }
}

}  // namespace offload::kernels
