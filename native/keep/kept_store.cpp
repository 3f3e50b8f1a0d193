#include "keep/kept_store.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

std::size_t left_to_calls(std::size_t memory) { return memory / tuning::kPartLeftToCalls; }

}  // namespace

PageWatch& KeptStore::watch() {
  std::call_once(opening_watch_, [&] { watch_.emplace(); });
  return *watch_;  // NOLINT(bugprone-unchecked-optional-access)
}

const std::string* KeptStore::obstacle(Kind kind) {
  static const auto& switched_off = *new std::string("gpu.keep leaves inputs out");
  if (!modes_.inputs) return &switched_off;
  if (const auto& of_system = watch().obstacle()) return &*of_system;
  if (kind == Kind::kNativeMemory) return nullptr;
  const KeptHeap::Obstacles& of_heap = heap_.obstacles();
  const auto& obstacle = kind == Kind::kArray ? of_heap.for_arrays : of_heap.for_graphs;
  return obstacle ? &*obstacle : nullptr;
}

std::shared_ptr<Sighting> KeptStore::find_or_add(std::uintptr_t key, std::size_t native_bytes) {
  const auto now = Clock::now();
  std::unique_lock lock(mutex_);
  for (auto [known, end] = entries_.equal_range(key); known != end; ++known) {
    if (known->second.native_bytes != native_bytes) continue;
    known->second.last_seen = now;
    return known->second.sighting;
  }
  // New data is what comes in the place of dead data.
  if (now >= next_sweep_) {
    next_sweep_ = now + tuning::kBetweenSweeps;
    lock.unlock();
    sweep({});
    return find_or_add(key, native_bytes);
  }
  if (entries_.size() >= tuning::kMostSightings) return nullptr;
  if (!will_sweep_) sweep_when_idle();
  Entry& added = entries_.emplace(key, Entry{native_bytes})->second;
  added.last_seen = now;
  return added.sighting;
}

std::shared_ptr<Sighting> KeptStore::sighting_of(Handle object) {
  return find_or_add(static_cast<std::uint32_t>(heap_.identity_hash(object)), 0);
}

std::shared_ptr<Sighting> KeptStore::sighting_of(std::span<std::byte> memory) {
  return find_or_add(reinterpret_cast<std::uintptr_t>(memory.data()), memory.size());
}

void KeptStore::sweep(Clock::time_point cutoff) {
  // They are destroyed once the lock is free.
  std::multimap<std::uintptr_t, Entry> gone;
  std::vector<std::shared_ptr<KeptData>> orphans;
  const auto is_orphan = [&](const KeptData& copy) {
    return copy.array() != nullptr && heap_.same(copy.array(), nullptr);
  };
  const std::scoped_lock lock(mutex_);
  // Those with no copy have mostly died, but nothing tells which.
  const bool is_crowded = entries_.size() > tuning::kMostSightings * 3 / 4;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto known = next++;
    Sighting& sighting = *known->second.sighting;
    const bool has_copies = sighting.drop_copies(is_orphan, orphans);
    if (known->second.last_seen < cutoff || (is_crowded && !has_copies))
      gone.insert(entries_.extract(known));
  }
}

bool KeptStore::release_copies(Clock::time_point cutoff) {
  std::vector<std::shared_ptr<KeptData>> released;
  std::unique_lock lock(mutex_);
  for (const auto& [key, entry] : entries_) entry.sighting->release_copies(cutoff, released);
  lock.unlock();
  for (const std::shared_ptr<KeptData>& copy : released) copy->discard_memory();
  return !released.empty();
}

Clock::time_point KeptStore::longest_idle() {
  const std::scoped_lock lock(mutex_);
  auto earliest = Clock::time_point::max();
  for (const auto& [key, entry] : entries_)
    earliest = std::min(earliest, entry.sighting->longest_idle());
  return earliest;
}

/// Needs the mutex.
void KeptStore::sweep_when_idle() {
  const auto timeout = runtime_.options().idle_timeout;
  const auto period = std::max(timeout / 30, std::chrono::milliseconds(1));
  runtime_.background().post(period, [this, timeout, period] {
    attempt([&] {
      const auto cutoff = Clock::now() - (timeout - 2 * period);
      std::unique_lock lock(mutex_);
      const bool has_idle = std::ranges::any_of(
          entries_, [&](const auto& known) { return known.second.last_seen < cutoff; });
      lock.unlock();
      if (!has_idle && longest_idle() > cutoff) return;
      heap_.as_java_thread([&] {
        release_copies(cutoff);
        sweep(cutoff);
      });
    });
    const std::scoped_lock lock(mutex_);
    will_sweep_ = false;
    if (!entries_.empty()) attempt([&] { sweep_when_idle(); });
  });
  will_sweep_ = true;
}

Runtime::Lease KeptStore::lease() {
  std::unique_lock lock(mutex_);
  const std::optional<int> known = device_;
  lock.unlock();
  if (known && runtime_.in_use(*known)) return runtime_.lease_on(*known, 0);
  if (known) sweep(Clock::time_point::max());
  const Runtime::Lease chosen = runtime_.lease(0, Runtime::Start::kInBackground);
  chosen.context().when_short_of_room([this] {
    bool had_some = false;
    heap_.as_java_thread([&] { had_some = release_copies(Clock::time_point::max()); });
    return had_some;
  });
  lock.lock();
  if (device_ == known) device_ = chosen.device_index();
  const int device = device_.value_or(0);
  lock.unlock();
  return runtime_.lease_on(device, 0);
}

bool KeptStore::may_fit(std::size_t bytes) const {
  const std::optional<std::size_t> cap = runtime_.options().device_memory;
  return !cap || bytes <= *cap - left_to_calls(*cap);
}

bool KeptStore::make_room(const Runtime::Lease& lease, std::size_t bytes,
                          Clock::time_point cutoff) {
  const std::size_t memory =
      std::min(runtime_.options().device_memory.value_or(SIZE_MAX), lease.info().memory_bytes);
  const std::size_t wanted = bytes + std::min(left_to_calls(memory), tuning::kMostLeftToCalls);
  const auto has_room = [&] { return lease.context().spare_room(wanted) >= wanted; };
  if (has_room()) return true;
  sweep({});
  while (!has_room()) {
    const Clock::time_point oldest = longest_idle();
    if (oldest >= cutoff || !release_copies(oldest)) return false;
  }
  return true;
}

}  // namespace offload
