// Each block takes one tile, and holds all of it in registers before it writes any.
#include "launch.hpp"
#include "narrow_tiles.hpp"

namespace offload::kernels {
namespace {

using tiles::kGroupKeys;
using tiles::kPlaneBits;
using tiles::Plane;

template <class Bits>
struct BlockTile : tiles::Tile<Bits> {
  using tiles::Tile<Bits>::kKeys;
  static constexpr unsigned kSteps = kKeys / kBlockThreads;

  __device__ explicit BlockTile(const Tiles& all)
      : keys(reinterpret_cast<Bits*>(all.data + blockIdx.x * tiles::kTileBytes)),
        planes(reinterpret_cast<std::uint8_t*>(all.planes)[blockIdx.x]) {}

  static __device__ unsigned index(unsigned step) { return step * kBlockThreads + threadIdx.x; }

  __device__ Plane& part(unsigned plane, unsigned step) const {
    return reinterpret_cast<Plane*>(keys + this->kGroups)[plane * kKeys + index(step)];
  }

  /// Or in the narrow form, the bases.
  Bits* keys;
  std::uint8_t& planes;
};

template <class Bits>
__global__ void narrow_tiles(Tiles all) {
  using Tile = BlockTile<Bits>;
  const Tile tile(all);
  __shared__ Bits anchors[Tile::kGroups];
  Bits keys[Tile::kSteps];
  for (unsigned step = 0; step < Tile::kSteps; ++step) keys[step] = tile.keys[Tile::index(step)];
  if (threadIdx.x < Tile::kGroups) {
    anchors[threadIdx.x] = tile.keys[threadIdx.x * kGroupKeys + tiles::kAnchor];
  }
  __syncthreads();

  Bits distances = 0;
  for (unsigned step = 0; step < Tile::kSteps; ++step) {
    distances |= Tile::distance(keys[step], anchors[Tile::index(step) / kGroupKeys]);
  }
  unsigned planes = 0;
  while (__syncthreads_or(Tile::planes_for(distances) > planes) != 0) ++planes;
  if (threadIdx.x == 0) tile.planes = static_cast<std::uint8_t>(planes);
  if (planes == Tile::kAllPlanes) return;

  if (threadIdx.x < Tile::kGroups)
    tile.keys[threadIdx.x] = Tile::base(anchors[threadIdx.x], planes);
#pragma unroll
  for (unsigned step = 0; step < Tile::kSteps; ++step) {
    const Bits offset = keys[step] - Tile::base(anchors[Tile::index(step) / kGroupKeys], planes);
    for (unsigned plane = 0; plane < Tile::kAllPlanes - 1; ++plane) {
      if (plane < planes) tile.part(plane, step) = static_cast<Plane>(offset >> plane * kPlaneBits);
    }
  }
}

template <class Bits>
__global__ void widen_tiles(Tiles all) {
  using Tile = BlockTile<Bits>;
  const Tile tile(all);
  const unsigned planes = tile.planes;
  if (planes == Tile::kAllPlanes) return;
  Bits keys[Tile::kSteps];
#pragma unroll
  for (unsigned step = 0; step < Tile::kSteps; ++step) {
    keys[step] = tile.keys[Tile::index(step) / kGroupKeys];
    for (unsigned plane = 0; plane < Tile::kAllPlanes - 1; ++plane) {
      if (plane < planes) keys[step] += Bits{tile.part(plane, step)} << plane * kPlaneBits;
    }
  }
  __syncthreads();
  for (unsigned step = 0; step < Tile::kSteps; ++step) tile.keys[Tile::index(step)] = keys[step];
}

}  // namespace

cudaError_t launch(const Tiles& job, cudaStream_t stream, void*& result) {
  result = job.data;
  return tiles::with_bits_type(job.width, [&](auto zero) {
    using Bits = decltype(zero);
    const auto kernel =
        job.change == Tiles::Change::kNarrow ? narrow_tiles<Bits> : widen_tiles<Bits>;
    kernel<<<job.count, kBlockThreads, 0, stream>>>(job);
    return cudaGetLastError();
  });
}

}  // namespace offload::kernels
