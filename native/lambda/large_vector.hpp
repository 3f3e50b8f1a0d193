#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "device/host_os.hpp"
#include "device/units.hpp"

namespace offload {

/// Puts large blocks on huge pages.
template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<T>().allocate(count);
    return reinterpret_cast<T*>(os::map_pages(mapped_bytes(count)).data());
  }

  void deallocate(T* block, std::size_t count) noexcept {
    if (!is_large(count)) return std::allocator<T>().deallocate(block, count);
    os::unmap_pages({reinterpret_cast<std::byte*>(block), mapped_bytes(count)});
  }

  bool operator==(const HugePageAllocator&) const = default;

 private:
  static bool is_large(std::size_t count) { return count * sizeof(T) >= 2 * os::kHugePageBytes; }
  static std::size_t mapped_bytes(std::size_t count) {
    return round_up(count * sizeof(T), os::kHugePageBytes);
  }
};

/// For what a call notes of each of its objects. With millions of those, faulting in small pages
/// takes longer than filling them.
template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace offload
