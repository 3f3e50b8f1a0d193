// What a CUDA programmer would write without Offload. CUDA errors are thrown as std::exception.
#pragma once

#include <cstddef>

namespace offload::bench {

/// One copy up from pinned memory and one back, in milliseconds: the best of `runs`.
double link_ms(std::size_t bytes_up, std::size_t bytes_down, int runs);

/// cudaMemcpy up, thrust::sort, cudaMemcpy back.
template <class Key>
void thrust_sort(Key* keys, std::size_t count);

}  // namespace offload::bench
