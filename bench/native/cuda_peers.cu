#include "cuda_peers.hpp"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>

namespace offload::bench {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

using CudaMemory = std::unique_ptr<void, cudaError_t (*)(void*)>;

CudaMemory device_memory(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

CudaMemory pinned_memory(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return {memory, cudaFreeHost};
}

}  // namespace

double link_ms(std::size_t bytes_up, std::size_t bytes_down, int runs) {
  const std::size_t bytes = std::max(bytes_up, bytes_down);
  const CudaMemory device = device_memory(bytes);
  const CudaMemory host = pinned_memory(bytes);
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run <= runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    check(cudaMemcpy(device.get(), host.get(), bytes_up, cudaMemcpyHostToDevice));
    check(cudaMemcpy(host.get(), device.get(), bytes_down, cudaMemcpyDeviceToHost));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count());
  }
  return best;
}

template <class Key>
void thrust_sort(Key* keys, std::size_t count) {
  const CudaMemory device = device_memory(count * sizeof(Key));
  auto* first = static_cast<Key*>(device.get());
  check(cudaMemcpy(first, keys, count * sizeof(Key), cudaMemcpyHostToDevice));
  thrust::sort(thrust::device, first, first + count);
  check(cudaMemcpy(keys, first, count * sizeof(Key), cudaMemcpyDeviceToHost));
}

template void thrust_sort(std::int8_t*, std::size_t);
template void thrust_sort(std::int16_t*, std::size_t);
template void thrust_sort(std::uint16_t*, std::size_t);
template void thrust_sort(std::int32_t*, std::size_t);
template void thrust_sort(std::int64_t*, std::size_t);
template void thrust_sort(float*, std::size_t);
template void thrust_sort(double*, std::size_t);

}  // namespace offload::bench
