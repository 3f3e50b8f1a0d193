#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "device/memory_pool.hpp"
#include "offload/options.hpp"
#include "transfer/copy_pool.hpp"

namespace offload {

/// The memory that one call needs.
struct Footprint {
  std::size_t device_bytes;
  std::size_t pinned_bytes;
};

/// An open device, and the threads, memory and queues that its calls share.
class GpuContext : Immovable {
 public:
  class Workspace;

  GpuContext(std::unique_ptr<Device> device, const Options& options,
             const CopyPool::ThreadSetup& thread_setup);

  [[nodiscard]] Device& device() { return *device_; }
  [[nodiscard]] CopyPool& copy_pool() { return copy_pool_; }

  /// The time that a Workspace would spend allocating: zero if the pools can lend it all.
  [[nodiscard]] Nanos allocation_time(const Footprint& footprint) const;
  [[nodiscard]] Footprint held() const;
  /// Gives back the memory that was last needed before `cutoff`.
  void trim(Clock::time_point cutoff);

 private:
  std::span<std::byte> allocate_pinned(std::size_t bytes);
  std::unique_ptr<Queue> take_queue();

  std::unique_ptr<Device> device_;
  CopyPool copy_pool_;
  MemoryPool device_memory_;
  MemoryPool pinned_memory_;
  std::mutex pinning_mutex_;
  /// From the last large allocation. Without huge pages it is several times higher.
  std::atomic<double> pinning_ns_per_byte_ = 0.2;
  std::mutex queues_mutex_;
  std::vector<std::unique_ptr<Queue>> idle_queues_;
  std::size_t queues_made_ = 0;
};

/// One call's loan of a queue and of memory.
class GpuContext::Workspace : Immovable {
 public:
  Workspace(GpuContext& context, const Footprint& footprint);
  ~Workspace();

  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] std::span<std::byte> device_memory() const { return device_.memory(); }
  [[nodiscard]] std::span<std::byte> pinned_memory() const { return pinned_.memory(); }

 private:
  GpuContext& context_;
  const int exceptions_at_start_;
  MemoryPool::Block device_;
  MemoryPool::Block pinned_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace offload
