#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "device/device.hpp"
#include "device/units.hpp"

namespace offload {

/// Keeps blocks between calls, since getting device or pinned memory costs more than a sort.
/// It holds at most one block for each call that was in flight at the same time, and those of
/// long loans that have just ended.
class MemoryPool : Immovable {
  struct Entry {
    Device* device;
    std::span<std::byte> memory;
    Clock::time_point last_needed;
    bool reusable = true;
  };

 public:
  /// A block is freed through the device that it was allocated through.
  struct Source {
    std::function<std::span<std::byte>(Device&, std::size_t)> allocate;
    std::function<void(Device&, std::span<std::byte>)> free;
  };

  struct Cap {
    std::optional<std::size_t> bytes;
    Reason reason;
    /// For the message: what kind of memory, and the setting that raises the cap.
    std::string_view memory;
    std::string_view setting;

    /// The error for a call that needs more than the `room` that the cap leaves.
    [[nodiscard]] DeviceError passed(std::size_t needed, std::size_t room) const;
  };

  /// A loan of at least the bytes asked for, returned on destruction.
  class Block : Immovable {
   public:
    ~Block() { pool_.give_back(entry_); }
    [[nodiscard]] std::span<std::byte> memory() const { return entry_.memory; }
    /// It will be freed, and not wait for another loan.
    void discard() { entry_.reusable = false; }

   private:
    friend class MemoryPool;
    Block(MemoryPool& pool, Entry entry) : pool_(pool), entry_(entry) {}

    MemoryPool& pool_;
    Entry entry_;
  };

  MemoryPool(Source source, const Cap& cap);
  ~MemoryPool();

  Block acquire(Device& device, std::size_t bytes);
  /// For a long loan: the block is hardly larger than what is asked for.
  Block acquire_tight(Device& device, std::size_t bytes);
  /// Takes bytes off the cap for memory that is not the pool's, and frees idle blocks if need be.
  /// Returns false if there is no room.
  [[nodiscard]] bool reserve(std::size_t bytes);
  void unreserve(std::size_t bytes) { most_bytes_ += bytes; }

  /// Whether `acquire` would need no allocation.
  [[nodiscard]] bool can_lend(std::size_t bytes) const;
  /// Frees the idle blocks that were last needed before `cutoff`.
  void trim(Clock::time_point cutoff);
  [[nodiscard]] std::size_t held_bytes() const;
  [[nodiscard]] std::size_t idle_bytes() const;
  /// The largest block that the cap allows, beside those on loan.
  [[nodiscard]] std::size_t room() const;

 private:
  /// Allocates `wanted` bytes, or as few as `bytes` if the cap leaves no more.
  Entry allocate(Device& device, std::size_t bytes, std::size_t wanted);
  /// These two need mutex_, which `free` lets go of for a while.
  Entry take(std::vector<Entry>::iterator idle);
  void free(const Entry& entry, std::unique_lock<std::mutex>& lock) noexcept;
  void give_back(const Entry& entry) noexcept;

  const Source source_;
  const Cap cap_;
  /// Lowered only under mutex_, and never below held_bytes_.
  std::atomic<std::size_t> most_bytes_;
  mutable std::mutex mutex_;
  /// Smallest first.
  std::vector<Entry> idle_;
  std::size_t blocks_ = 0;
  std::size_t held_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
};

}  // namespace offload
