// Radix selection: each pass counts one digit of the keys that match the digits found so far, and
// so finds the next. The keys are read and never moved, which takes a quarter of a sort's time.
#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "launch.hpp"

namespace offload::kernels {
namespace {

constexpr unsigned kDigitBits = 11;
constexpr unsigned kBins = 1U << kDigitBits;
constexpr unsigned kWarpThreads = 32;
// Enough to fill any card. Each block ends by adding its counts to the total, so more cost time.
constexpr unsigned kMostBlocks = 1024;

struct Search {
  /// The digits of the wanted key's code that are known.
  std::uint64_t prefix;
  /// How many keys come before all those that match the prefix.
  std::uint32_t earlier;
  std::uint32_t collected;
  std::uint32_t counts[kBins];
};

template <class Key, class Visitor>
__device__ void for_each_key(const Keys& keys, const Visitor& visit) {
  const auto* packs = reinterpret_cast<const Pack<Key>*>(keys.data);
  constexpr unsigned kKeys = Pack<Key>::kKeys;
  for (unsigned index = blockIdx.x * kBlockThreads + threadIdx.x; index * kKeys < keys.count;
       index += gridDim.x * kBlockThreads) {
    const Pack<Key> pack = packs[index];
#pragma unroll
    for (unsigned i = 0; i < kKeys; ++i) {
      if (index * kKeys + i < keys.count) {
        visit(pack.keys[i], KeyOrder<Key>::encode_unsigned(keys.code, pack.keys[i]));
      }
    }
  }
}

template <class Key>
__global__ void count_digits(Keys keys, std::uint64_t known_mask, unsigned shift, Search* search) {
  using Bits = std::make_unsigned_t<Key>;
  __shared__ std::uint32_t counts[kBins];
  for (unsigned bin = threadIdx.x; bin < kBins; bin += kBlockThreads) counts[bin] = 0;
  __syncthreads();
  const auto prefix = static_cast<Bits>(search->prefix);
  for_each_key<Key>(keys, [&](Key, Bits code) {
    if ((code & static_cast<Bits>(known_mask)) == prefix) {
      atomicAdd(&counts[static_cast<Bits>(code ^ prefix) >> shift], 1U);
    }
  });
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < kBins; bin += kBlockThreads) {
    if (counts[bin] > 0) atomicAdd(&search->counts[bin], counts[bin]);
  }
}

/// Runs as one warp, and leaves the counts zero for the next pass.
__global__ void choose_digit(std::uint32_t rank, unsigned shift, Search* search) {
  constexpr unsigned kBinsEach = kBins / kWarpThreads;
  const unsigned first_bin = threadIdx.x * kBinsEach;
  std::uint32_t counts[kBinsEach];
  std::uint32_t own = 0;
#pragma unroll
  for (unsigned i = 0; i < kBinsEach; ++i) own += counts[i] = search->counts[first_bin + i];

  std::uint32_t earlier = search->earlier;
  for (unsigned lane = 0; lane < kWarpThreads; ++lane) {
    const std::uint32_t theirs = __shfl_sync(~0U, own, static_cast<int>(lane));
    if (lane < threadIdx.x) earlier += theirs;
  }
  __syncwarp();
#pragma unroll
  for (unsigned i = 0; i < kBinsEach; ++i) {
    if (earlier <= rank && rank - earlier < counts[i]) {
      search->prefix |= std::uint64_t{first_bin + i} << shift;
      search->earlier = earlier;
    }
    earlier += counts[i];
    search->counts[first_bin + i] = 0;
  }
}

template <class Key>
__global__ void collect(Keys keys, std::uint32_t rank, bool with_earlier, Search* search, Key* to) {
  using Bits = std::make_unsigned_t<Key>;
  const auto found = static_cast<Bits>(search->prefix);
  const Key key_at_rank = KeyOrder<Key>::decode_unsigned(keys.code, found);
  if (!with_earlier) {
    to[0] = key_at_rank;
    return;
  }
  for_each_key<Key>(keys, [&](Key key, Bits code) {
    if (code < found) to[atomicAdd(&search->collected, 1U)] = key;
  });
  // Keys with equal codes have equal bits, so the rest need not be looked for.
  for (unsigned index = search->earlier + blockIdx.x * kBlockThreads + threadIdx.x; index <= rank;
       index += gridDim.x * kBlockThreads) {
    to[index] = key_at_rank;
  }
}

template <class Key>
unsigned blocks_to_read(const Keys& keys) {
  return std::min(blocks_for(Pack<Key>::count_for(keys.count)), kMostBlocks);
}

/// Leaves in `search` the whole code of the key at `rank`.
cudaError_t find_code(const Keys& keys, std::uint32_t rank, Search* search, cudaStream_t stream) {
  const cudaError_t error = cudaMemsetAsync(search, 0, sizeof(Search), stream);
  if (error != cudaSuccess) return error;
  return with_signed_type(keys.width, [&](auto zero) {
    using Key = decltype(zero);
    std::uint64_t known_mask = 0;
    for (unsigned shift = 8 * sizeof(Key); shift > 0; known_mask = ~std::uint64_t{0} << shift) {
      shift -= shift < kDigitBits ? shift : kDigitBits;
      count_digits<Key><<<blocks_to_read<Key>(keys), kBlockThreads, 0, stream>>>(keys, known_mask,
                                                                                 shift, search);
      choose_digit<<<1, kWarpThreads, 0, stream>>>(rank, shift, search);
    }
    return cudaGetLastError();
  });
}

/// Counts the keys before the one that was found in its low half, and its ties in its high half.
using Tally = std::uint64_t;
using TallyScan = cub::BlockScan<Tally, kBlockThreads>;
constexpr Tally kOneTie = Tally{1} << 32U;

struct IndexSearch {
  Search search;
  Tally of_blocks[kMostBlocks];
};

/// Each block has one stretch of the keys, so that their indices can be written in order.
template <class Key>
struct Stretch {
  __device__ Stretch(const Keys& all, const Search& search)
      : keys(all), found(static_cast<std::make_unsigned_t<Key>>(search.prefix)) {
    const unsigned length = ((keys.count - 1) / (gridDim.x * kBlockThreads) + 1) * kBlockThreads;
    start = blockIdx.x * length;
    end = min(start + length, keys.count);
  }

  __device__ Tally tally(unsigned index) const {
    if (index >= end) return 0;
    const auto code =
        KeyOrder<Key>::encode_unsigned(keys.code, reinterpret_cast<const Key*>(keys.data)[index]);
    return code < found ? 1 : code == found ? kOneTie : 0;
  }

  Keys keys;
  std::make_unsigned_t<Key> found;
  unsigned start;
  unsigned end;
};

template <class Key>
__global__ void tally_stretches(Keys keys, IndexSearch* state) {
  __shared__ TallyScan::TempStorage storage;
  const Stretch<Key> stretch(keys, state->search);
  Tally own = 0;
  for (unsigned index = stretch.start + threadIdx.x; index < stretch.end; index += kBlockThreads) {
    own += stretch.tally(index);
  }
  TallyScan(storage).InclusiveSum(own, own);
  if (threadIdx.x == kBlockThreads - 1) state->of_blocks[blockIdx.x] = own;
}

/// The ties follow the earlier keys, as far as they are wanted.
template <class Key>
__global__ void collect_indices(Keys keys, std::uint32_t wanted, const IndexSearch* state,
                                std::uint32_t* to) {
  __shared__ TallyScan::TempStorage storage;
  if (state->of_blocks[blockIdx.x] == 0) return;
  Tally own = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += kBlockThreads) {
    own += state->of_blocks[block];
  }
  Tally before_tile = 0;
  TallyScan(storage).InclusiveSum(own, own, before_tile);
  const Stretch<Key> stretch(keys, state->search);
  for (unsigned tile = stretch.start; tile < stretch.end; tile += kBlockThreads) {
    own = stretch.tally(tile + threadIdx.x);
    // This barrier also frees the scan's storage.
    if (__syncthreads_or(own != 0) == 0) continue;
    Tally before = 0;
    Tally in_tile = 0;
    TallyScan(storage).ExclusiveSum(own, before, in_tile);
    before += before_tile;
    before_tile += in_tile;
    const Tally place =
        own == kOneTie ? state->search.earlier + before / kOneTie : before % kOneTie;
    if (own != 0 && place < wanted) to[place] = tile + threadIdx.x;
  }
}

}  // namespace

cudaError_t size_scratch(const Selection& /*job*/, std::size_t& bytes) {
  bytes = sizeof(Search);
  return cudaSuccess;
}

cudaError_t size_scratch(const IndexSelection& /*job*/, std::size_t& bytes) {
  bytes = sizeof(IndexSearch);
  return cudaSuccess;
}

cudaError_t launch(const Selection& job, cudaStream_t stream, void*& result) {
  result = job.to;
  auto* search = reinterpret_cast<Search*>(job.scratch.data);
  const cudaError_t error = find_code(job.keys, job.rank, search, stream);
  if (error != cudaSuccess) return error;
  return with_signed_type(job.keys.width, [&](auto zero) {
    using Key = decltype(zero);
    const unsigned blocks = job.with_earlier ? blocks_to_read<Key>(job.keys) : 1;
    collect<<<blocks, job.with_earlier ? kBlockThreads : 1, 0, stream>>>(
        job.keys, job.rank, job.with_earlier, search, reinterpret_cast<Key*>(job.to));
    return cudaGetLastError();
  });
}

cudaError_t launch(const IndexSelection& job, cudaStream_t stream, void*& result) {
  result = job.to;
  auto* state = reinterpret_cast<IndexSearch*>(job.scratch.data);
  const cudaError_t error = find_code(job.keys, job.count - 1, &state->search, stream);
  if (error != cudaSuccess) return error;
  return with_signed_type(job.keys.width, [&](auto zero) {
    using Key = decltype(zero);
    const unsigned blocks = blocks_to_read<Key>(job.keys);
    tally_stretches<Key><<<blocks, kBlockThreads, 0, stream>>>(job.keys, state);
    collect_indices<Key><<<blocks, kBlockThreads, 0, stream>>>(
        job.keys, job.count, state, reinterpret_cast<std::uint32_t*>(job.to));
    return cudaGetLastError();
  });
}

}  // namespace offload::kernels
