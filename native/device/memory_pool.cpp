#include "device/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "device/host_os.hpp"

namespace offload {
namespace {

/// Leaves a little room, so that slowly growing arrays do not allocate on every call.
std::size_t block_size(std::size_t bytes) {
  return round_up(bytes, std::clamp(std::bit_floor(bytes) / 16, os::kHugePageBytes, 32 * kMiB));
}

}  // namespace

MemoryPool::MemoryPool(Source source, std::size_t cap) : source_(std::move(source)), cap_(cap) {}

MemoryPool::~MemoryPool() {
  for (const Entry& entry : idle_) source_.free(entry.memory);
}

MemoryPool::Block MemoryPool::acquire(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const auto fit =
      std::ranges::find_if(idle_, [&](const Entry& idle) { return idle.memory.size() >= bytes; });
  if (fit == idle_.end()) {
    lock.unlock();
    return {*this, allocate(bytes)};
  }
  Entry entry = *fit;
  idle_.erase(fit);
  // Small calls may borrow a huge block, but must not keep it alive.
  if (block_size(bytes) >= entry.memory.size() / 4) entry.last_needed = Clock::time_point::max();
  return {*this, entry};
}

MemoryPool::Entry MemoryPool::allocate(std::size_t bytes) {
  // The idle blocks are all too small, and the new one can do their work.
  if (bytes <= cap_) trim(Clock::time_point::max());

  std::unique_lock lock(mutex_);
  const std::size_t room = cap_ - held_bytes_;
  if (bytes > room) {
    throw DeviceError(Reason::kDeviceMemory,
                      fmt::format("the call needs {:.1f} MiB on the GPU, and the cap of {:.1f} MiB "
                                  "leaves {:.1f}; raise gpu.memory",
                                  in_mib(bytes), in_mib(cap_), in_mib(room)));
  }
  const std::size_t size = std::min(block_size(bytes), room);
  idle_.reserve(blocks_ + 1);  // So that giving a block back cannot fail.
  ++blocks_;
  held_bytes_ += size;
  lock.unlock();
  try {
    return {source_.allocate(size), Clock::time_point::max()};
  } catch (...) {
    lock.lock();
    --blocks_;
    held_bytes_ -= size;
    throw;
  }
}

void MemoryPool::give_back(const Entry& entry) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto place = std::ranges::upper_bound(idle_, entry.memory.size(), {},
                                              [](const Entry& idle) { return idle.memory.size(); });
  idle_.insert(place, {entry.memory, std::min(entry.last_needed, Clock::now())});
}

bool MemoryPool::can_lend(std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  return !idle_.empty() && idle_.back().memory.size() >= bytes;
}

void MemoryPool::trim(Clock::time_point cutoff) {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto stale =
        std::ranges::find_if(idle_, [&](const Entry& idle) { return idle.last_needed < cutoff; });
    if (stale == idle_.end()) return;
    const std::span memory = stale->memory;
    idle_.erase(stale);
    lock.unlock();
    source_.free(memory);
    lock.lock();
    --blocks_;
    held_bytes_ -= memory.size();
  }
}

std::size_t MemoryPool::held_bytes() const {
  const std::scoped_lock lock(mutex_);
  return held_bytes_;
}

}  // namespace offload
