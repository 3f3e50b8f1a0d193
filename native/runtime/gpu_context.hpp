#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "device/memory_pool.hpp"
#include "profile/work.hpp"
#include "runtime/pinned_memory.hpp"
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

  GpuContext(std::unique_ptr<Device> device, std::optional<std::size_t> cap, CopyPool& copy_pool,
             PinnedMemory& pinned);

  static MemoryPool::Cap cap(std::optional<std::size_t> bytes);

  [[nodiscard]] Device& device() { return *device_; }
  [[nodiscard]] CopyPool& copy_pool() { return copy_pool_; }

  /// The device memory that a call can count on now: `wanted`, or else all that it may take.
  [[nodiscard]] std::size_t room_for(std::size_t wanted) const;
  /// The same if nothing gives way.
  [[nodiscard]] std::size_t spare_room(std::size_t wanted) const;
  /// `give_way` frees device memory that is only a cache, and returns whether there was any.
  void when_short_of_room(std::function<bool()> give_way);
  /// Explains why a call cannot have this much device memory.
  [[nodiscard]] DeviceError lack_of_room(std::size_t needed) const;
  /// The time that a Workspace would spend allocating: zero if the pools can lend it all.
  [[nodiscard]] Nanos allocation_time(const Footprint& footprint) const;
  /// Allocates now what a later Workspace will borrow.
  void fill_pools(const Footprint& footprint);
  [[nodiscard]] Footprint held() const;
  /// Device memory that outlives a call.
  MemoryPool::Block keep(std::size_t bytes);
  /// Gives back the memory that was last needed before `cutoff`.
  void trim(Clock::time_point cutoff);

 private:
  std::unique_ptr<Queue> take_queue();
  [[nodiscard]] bool give_way() const;
  MemoryPool::Block borrow(MemoryPool::Block (MemoryPool::*acquire)(Device&, std::size_t),
                           std::size_t bytes);

  std::unique_ptr<Device> device_;
  CopyPool& copy_pool_;
  PinnedMemory& pinned_;
  const MemoryPool::Cap cap_;
  MemoryPool device_memory_;
  mutable std::mutex giving_way_mutex_;
  std::function<bool()> give_way_;
  std::mutex queues_mutex_;
  std::vector<std::unique_ptr<Queue>> idle_queues_;
  std::size_t queues_made_ = 0;
};

/// One call's loan of memory and of queues.
class GpuContext::Workspace : Immovable {
 public:
  static constexpr std::size_t kQueues = 4;

  Workspace(GpuContext& context, const Footprint& footprint, const profile::Work& work = {});
  ~Workspace();

  [[nodiscard]] Queue& queue(std::size_t index = 0);
  [[nodiscard]] std::span<std::byte> device_memory() const { return device_.memory(); }
  /// The next `bytes` of the pinned memory. Each part starts on a page, and the footprint must
  /// count it in whole pages.
  std::span<std::byte> take_pinned(std::size_t bytes);
  /// Where the time went, for work that has just ended. The kernels ran between the middle two.
  Phases finish(Clock::time_point start, Clock::time_point upload_end, Clock::time_point kernel_end,
                Clock::time_point end = Clock::now()) {
    return scope_.finish(start, upload_end, kernel_end, end);
  }

 private:
  GpuContext& context_;
  const int exceptions_at_start_;
  MemoryPool::Block device_;
  MemoryPool::Block pinned_;
  std::size_t pinned_taken_ = 0;
  std::array<std::unique_ptr<Queue>, kQueues> queues_;
  profile::WorkScope scope_;
};

}  // namespace offload
