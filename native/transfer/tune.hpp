#pragma once
#include <cstddef>
namespace offload {
struct Tune {
  std::size_t strands = 1, prefetch = 0, piece_max = 128 << 10, piece_min = 32 << 10, piece_div = 512, up_min = 256 << 10,
     down_max = 2 << 20, down_min = 128 << 10, down_div = 8, ring = 64 << 20, stream_up = 1 << 20, stream_down = 1 << 20,
     per_helper = 128 << 10, helpers = 15, caller_copies = 1, regions = 0;
};
inline Tune tune;
}
