#pragma once

#include <cstddef>
#include <memory_resource>

#include "runtime/pinned_memory.hpp"

namespace offload {

/// Ordinary host memory for one call, which counts against the same cap as pinned memory. Past the
/// cap it throws DeviceError. For one thread.
class CappedMemory final : public std::pmr::memory_resource, Immovable {
 public:
  explicit CappedMemory(PinnedMemory& cap) : cap_(cap) {}
  ~CappedMemory() override { cap_.pool().unreserve(reserved_); }

  /// Counts memory that another has allocated for the call.
  void count(std::size_t bytes) {
    if (used_ + bytes > kUncounted + reserved_) {
      const std::size_t more = round_up(used_ + bytes - kUncounted - reserved_, kStep);
      cap_.reserve(more);
      reserved_ += more;
    }
    used_ += bytes;
  }

 private:
  /// So that a small call takes no lock.
  static constexpr std::size_t kUncounted = 1 * kMiB;
  static constexpr std::size_t kStep = 256 * kKiB;

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    count(bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }

  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    used_ -= bytes;
    if (bytes < kStep) return;
    const std::size_t spare = std::min(bytes, reserved_);
    cap_.pool().unreserve(spare);
    reserved_ -= spare;
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  PinnedMemory& cap_;
  std::size_t used_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace offload
