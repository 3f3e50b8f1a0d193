#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "device/units.hpp"

namespace offload {

/// Keeps blocks between calls, since getting device or pinned memory costs more than a sort.
/// It holds at most one block for each call that was in flight at the same time.
class MemoryPool : Immovable {
  struct Entry {
    std::span<std::byte> memory;
    Clock::time_point last_needed;
  };

 public:
  struct Source {
    std::function<std::span<std::byte>(std::size_t)> allocate;
    std::function<void(std::span<std::byte>)> free;
  };

  /// A loan of at least the bytes asked for, returned on destruction.
  class Block : Immovable {
   public:
    ~Block() { pool_.give_back(entry_); }
    [[nodiscard]] std::span<std::byte> memory() const { return entry_.memory; }

   private:
    friend class MemoryPool;
    Block(MemoryPool& pool, Entry entry) : pool_(pool), entry_(entry) {}

    MemoryPool& pool_;
    Entry entry_;
  };

  /// Passing `cap` is a Reason::kDeviceMemory error.
  MemoryPool(Source source, std::size_t cap);
  ~MemoryPool();

  Block acquire(std::size_t bytes);
  /// Whether `acquire` would need no allocation.
  [[nodiscard]] bool can_lend(std::size_t bytes) const;
  /// Frees the idle blocks that were last needed before `cutoff`.
  void trim(Clock::time_point cutoff);
  [[nodiscard]] std::size_t held_bytes() const;

 private:
  Entry allocate(std::size_t bytes);
  void give_back(const Entry& entry) noexcept;

  const Source source_;
  const std::size_t cap_;
  mutable std::mutex mutex_;
  /// Smallest first.
  std::vector<Entry> idle_;
  std::size_t blocks_ = 0;
  std::size_t held_bytes_ = 0;
};

}  // namespace offload
