#include "runtime/gpu_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "device/host_os.hpp"
#include "plan/tuning.hpp"

namespace offload {

GpuContext::GpuContext(std::unique_ptr<Device> device, std::optional<std::size_t> cap,
                       CopyPool& copy_pool, PinnedMemory& pinned)
    : device_(std::move(device)),
      copy_pool_(copy_pool),
      pinned_(pinned),
      cap_(GpuContext::cap(cap)),
      device_memory_(
          {.allocate = [](Device& owner,
                          std::size_t bytes) { return std::span(owner.allocate(bytes), bytes); },
           .free = [](Device& owner, std::span<std::byte> memory) { owner.free(memory.data()); }},
          cap_) {}

MemoryPool::Cap GpuContext::cap(std::optional<std::size_t> bytes) {
  return {bytes, Reason::kDeviceMemory, "GPU memory", "gpu.memory"};
}

void GpuContext::when_short_of_room(std::function<bool()> give_way) {
  const std::scoped_lock lock(giving_way_mutex_);
  give_way_ = std::move(give_way);
}

bool GpuContext::give_way() const {
  const std::scoped_lock lock(giving_way_mutex_);
  return give_way_ && give_way_();
}

MemoryPool::Block GpuContext::borrow(MemoryPool::Block (MemoryPool::*acquire)(Device&, std::size_t),
                                     std::size_t bytes) {
  try {
    return (device_memory_.*acquire)(*device_, bytes);
  } catch (const DeviceError& error) {
    if (!error.out_of_memory() || !give_way()) throw;
  }
  return (device_memory_.*acquire)(*device_, bytes);
}

MemoryPool::Block GpuContext::keep(std::size_t bytes) {
  return borrow(&MemoryPool::acquire_tight, bytes);
}

std::size_t GpuContext::room_for(std::size_t wanted) const {
  const std::size_t room = spare_room(wanted);
  return room < wanted && give_way() ? spare_room(wanted) : room;
}

std::size_t GpuContext::spare_room(std::size_t wanted) const {
  if (device_memory_.can_lend(wanted)) return wanted;
  // The eighth that is left serves the pool's rounding, kernels yet to load, and other processes.
  const std::size_t on_card = (device_->free_bytes() + device_memory_.idle_bytes()) / 8 * 7;
  return std::min({wanted, device_memory_.room(), on_card - on_card % os::kHugePageBytes});
}

DeviceError GpuContext::lack_of_room(std::size_t needed) const {
  if (const std::size_t room = device_memory_.room(); room < needed) {
    return cap_.passed(needed, room);
  }
  return {Reason::kDeviceMemory,
          fmt::format("the call needs at least {:.1f} MiB, and the GPU has too little free; "
                      "nvidia-smi shows what holds its memory",
                      in_mib(needed))};
}

std::unique_ptr<Queue> GpuContext::take_queue() {
  std::unique_lock lock(queues_mutex_);
  if (idle_queues_.empty()) {
    idle_queues_.reserve(++queues_made_);  // So that giving a queue back cannot fail.
    lock.unlock();
    return device_->create_queue();
  }
  auto queue = std::move(idle_queues_.back());
  idle_queues_.pop_back();
  return queue;
}

void GpuContext::fill_pools(const Footprint& footprint) {
  Workspace left_in_the_pools(*this, footprint);
  static_cast<void>(left_in_the_pools.queue());
}

Nanos GpuContext::allocation_time(const Footprint& footprint) const {
  Nanos time{};
  if (!device_memory_.can_lend(footprint.device_bytes)) time += tuning::kAllocationLatency;
  if (!pinned_.pool().can_lend(footprint.pinned_bytes)) {
    time += tuning::kAllocationLatency + pinned_.pinning_time(footprint.pinned_bytes);
  }
  return time;
}

Footprint GpuContext::held() const {
  return {device_memory_.held_bytes(), pinned_.pool().held_bytes()};
}

void GpuContext::trim(Clock::time_point cutoff) {
  device_memory_.trim(cutoff);
  pinned_.pool().trim(cutoff);
}

GpuContext::Workspace::Workspace(GpuContext& context, const Footprint& footprint,
                                 const profile::Work& work)
    : context_(context),
      exceptions_at_start_(std::uncaught_exceptions()),
      device_(context.borrow(&MemoryPool::acquire, footprint.device_bytes)),
      pinned_(context.pinned_.pool().acquire(context.device(), footprint.pinned_bytes)),
      scope_(context.device().index(), work) {}

GpuContext::Workspace::~Workspace() {
  for (std::unique_ptr<Queue>& queue : queues_) {
    if (queue == nullptr) continue;
    profile::WorkScope::note(queue->take_moved());
    if (std::uncaught_exceptions() > exceptions_at_start_) {
      // A failed call may leave transfers queued, which must end before the memory is lent again.
      queue->drain();
    } else {
      const std::scoped_lock lock(context_.queues_mutex_);
      context_.idle_queues_.push_back(std::move(queue));
    }
  }
}

Queue& GpuContext::Workspace::queue(std::size_t index) {
  std::unique_ptr<Queue>& queue = queues_.at(index);
  if (queue == nullptr) queue = context_.take_queue();
  return *queue;
}

std::span<std::byte> GpuContext::Workspace::take_pinned(std::size_t bytes) {
  const std::span part = pinned_.memory().subspan(pinned_taken_, bytes);
  pinned_taken_ += round_up(bytes, os::kPageBytes);
  return part;
}

}  // namespace offload
