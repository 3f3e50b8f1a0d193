#include "device/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "device/host_os.hpp"

namespace offload {
namespace {

/// Leaves a little room, so that slowly growing arrays do not allocate on every call.
std::size_t block_size(std::size_t bytes) {
  return round_up(bytes, std::clamp(std::bit_floor(bytes) / 16, os::kHugePageBytes, 32 * kMiB));
}

}  // namespace

DeviceError MemoryPool::Cap::passed(std::size_t needed, std::size_t room) const {
  return {reason,
          fmt::format("the call needs at least {:.2f} MiB of {}, and the cap of {:.1f} MiB "
                      "leaves {:.2f}; raise {}",
                      in_mib(needed), memory, in_mib(bytes.value_or(0)), in_mib(room), setting)};
}

MemoryPool::MemoryPool(Source source, const Cap& cap)
    : source_(std::move(source)),
      cap_(cap),
      most_bytes_(cap.bytes.value_or(std::numeric_limits<std::size_t>::max())) {}

MemoryPool::~MemoryPool() {
  for (const Entry& entry : idle_) source_.free(*entry.device, entry.memory);
}

MemoryPool::Block MemoryPool::acquire(Device& device, std::size_t bytes) {
  if (bytes == 0) return {*this, {}};
  std::unique_lock lock(mutex_);
  const auto fit =
      std::ranges::find_if(idle_, [&](const Entry& idle) { return idle.memory.size() >= bytes; });
  const bool oversized = fit != idle_.end() && block_size(bytes) < fit->memory.size() / 4;
  // A small call must not tie up a block that is most of the cap.
  if (fit == idle_.end() || (oversized && most_bytes_ - held_bytes_ < fit->memory.size() / 4)) {
    lock.unlock();
    // The idle blocks are too small, so the new one can do their work, or else in its way.
    if (bytes <= most_bytes_) trim(Clock::time_point::max());
    return {*this, allocate(device, bytes, block_size(bytes))};
  }
  Entry entry = take(fit);
  // Small calls may borrow a huge block, but must not keep it alive.
  if (!oversized) entry.last_needed = Clock::time_point::max();
  return {*this, entry};
}

MemoryPool::Block MemoryPool::acquire_tight(Device& device, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const auto fit =
      std::ranges::find_if(idle_, [&](const Entry& idle) { return idle.memory.size() >= bytes; });
  if (fit != idle_.end() && fit->memory.size() <= bytes + bytes / 16) {
    Entry entry = take(fit);
    entry.last_needed = Clock::time_point::max();
    return {*this, entry};
  }
  lock.unlock();
  Entry entry{};
  try {
    entry = allocate(device, bytes, bytes);
  } catch (const DeviceError& error) {
    if (!error.out_of_memory() || bytes > room()) throw;
    trim(Clock::time_point::max());
    entry = allocate(device, bytes, bytes);
  }
  // The driver hands out small blocks quickly, and there may be very many of them.
  entry.reusable = bytes >= os::kHugePageBytes;
  return {*this, entry};
}

MemoryPool::Entry MemoryPool::take(std::vector<Entry>::iterator idle) {
  const Entry entry = *idle;
  idle_.erase(idle);
  idle_bytes_ -= entry.memory.size();
  return entry;
}

void MemoryPool::free(const Entry& entry, std::unique_lock<std::mutex>& lock) noexcept {
  lock.unlock();
  source_.free(*entry.device, entry.memory);
  lock.lock();
  --blocks_;
  held_bytes_ -= entry.memory.size();
}

MemoryPool::Entry MemoryPool::allocate(Device& device, std::size_t bytes, std::size_t wanted) {
  std::unique_lock lock(mutex_);
  const std::size_t room = most_bytes_ - held_bytes_;
  if (bytes > room) throw cap_.passed(bytes, room);
  const std::size_t size = std::min(wanted, room);
  idle_.reserve(blocks_ + 1);  // So that giving a block back cannot fail.
  ++blocks_;
  held_bytes_ += size;
  lock.unlock();
  try {
    return {&device, source_.allocate(device, size), Clock::time_point::max()};
  } catch (...) {
    lock.lock();
    --blocks_;
    held_bytes_ -= size;
    throw;
  }
}

void MemoryPool::give_back(const Entry& entry) noexcept {
  if (entry.memory.empty()) return;
  std::unique_lock lock(mutex_);
  if (!entry.reusable) {
    free(entry, lock);
    return;
  }
  const auto place = std::ranges::upper_bound(idle_, entry.memory.size(), {},
                                              [](const Entry& idle) { return idle.memory.size(); });
  idle_.insert(place, {entry.device, entry.memory, std::min(entry.last_needed, Clock::now())});
  idle_bytes_ += entry.memory.size();
}

bool MemoryPool::reserve(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  if (bytes > most_bytes_ - (held_bytes_ - idle_bytes_)) return false;
  while (bytes > most_bytes_ - held_bytes_) {
    if (idle_.empty()) return false;
    free(take(idle_.begin()), lock);
  }
  most_bytes_ -= bytes;
  return true;
}

bool MemoryPool::can_lend(std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  return bytes == 0 || (!idle_.empty() && idle_.back().memory.size() >= bytes);
}

void MemoryPool::trim(Clock::time_point cutoff) {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto stale =
        std::ranges::find_if(idle_, [&](const Entry& idle) { return idle.last_needed < cutoff; });
    if (stale == idle_.end()) return;
    free(take(stale), lock);
  }
}

std::size_t MemoryPool::held_bytes() const {
  const std::scoped_lock lock(mutex_);
  return held_bytes_;
}

std::size_t MemoryPool::idle_bytes() const {
  const std::scoped_lock lock(mutex_);
  return idle_bytes_;
}

std::size_t MemoryPool::room() const {
  const std::scoped_lock lock(mutex_);
  return most_bytes_ - (held_bytes_ - idle_bytes_);
}

}  // namespace offload
