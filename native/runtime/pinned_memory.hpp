#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>

#include "device/memory_pool.hpp"
#include "transfer/copy_pool.hpp"

namespace offload {

/// The pool of pinned host memory that all devices share.
///
/// Pinned pages cannot be swapped out, and taking the last ones gets the process killed. So beside
/// the cap, no block may take over three quarters of what the host or container has available.
class PinnedMemory : Immovable {
 public:
  explicit PinnedMemory(std::optional<std::size_t> cap);

  /// Must precede the first block.
  void touch_pages_with(CopyPool& copy_pool) { copy_pool_ = &copy_pool; }

  static MemoryPool::Cap cap(std::optional<std::size_t> bytes);
  /// The cap for a process whose heap may still grow to `heap_bytes` inside a container.
  static std::size_t cap_beside_heap(std::size_t container_limit, std::size_t heap_bytes);

  [[nodiscard]] MemoryPool& pool() { return pool_; }
  /// Holds ordinary memory to the same limits, until the pool's `unreserve`. Throws DeviceError.
  void reserve(std::size_t bytes);

  [[nodiscard]] Nanos pinning_time(std::size_t bytes) const;

 private:
  std::span<std::byte> allocate(Device& device, std::size_t bytes);

  CopyPool* copy_pool_ = nullptr;
  std::mutex pinning_mutex_;
  /// From the last large allocation. Without huge pages it is several times higher.
  std::atomic<double> ns_per_byte_ = 0.2;
  MemoryPool pool_;
};

}  // namespace offload
