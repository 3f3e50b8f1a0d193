#include "runtime/pinned_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/host_os.hpp"

namespace offload {

namespace {

// Asking costs more than filling less than this.
constexpr std::size_t kLeastToCheck = 4 * kMiB;

void check_available(std::size_t bytes, std::string_view memory) {
  const std::size_t available = os::available_memory();
  if (bytes <= available / 4 * 3) return;
  throw DeviceError(Reason::kHostMemory,
                    fmt::format("the call needs {:.0f} MiB of {}, more than three quarters of the "
                                "{:.0f} MiB that the host or container has available",
                                in_mib(bytes), memory, in_mib(available)));
}

}  // namespace

PinnedMemory::PinnedMemory(std::optional<std::size_t> cap)
    : pool_({.allocate = [this](Device& device,
                                std::size_t bytes) { return allocate(device, bytes); },
             .free =
                 [](Device& device, std::span<std::byte> memory) {
                   device.unpin(memory);
                   os::unmap_pages(memory);
                 }},
            PinnedMemory::cap(cap)) {}

MemoryPool::Cap PinnedMemory::cap(std::optional<std::size_t> bytes) {
  if (bytes) *bytes -= *bytes % os::kHugePageBytes;
  return {bytes, Reason::kHostMemory, "pinned host memory", "gpu.pinned"};
}

std::size_t PinnedMemory::cap_beside_heap(std::size_t container_limit, std::size_t heap_bytes) {
  // A heap that is allowed the whole container is not expected to take it.
  const std::size_t beside = container_limit - std::min(container_limit, heap_bytes);
  return std::max(beside / 4 * 3, container_limit / 16);
}

void PinnedMemory::reserve(std::size_t bytes) {
  if (bytes >= kLeastToCheck) check_available(bytes, "further host memory");
  if (pool_.reserve(bytes)) return;
  throw DeviceError(Reason::kHostMemory,
                    "listing the call's objects takes more host memory than the cap leaves; "
                    "raise gpu.pinned");
}

Nanos PinnedMemory::pinning_time(std::size_t bytes) const {
  return Nanos(ns_per_byte_ * static_cast<double>(bytes));
}

std::span<std::byte> PinnedMemory::allocate(Device& device, std::size_t bytes) {
  // One at a time, so that each sees what the one before has left.
  const std::scoped_lock lock(pinning_mutex_);
  check_available(bytes, "pinned memory");
  const auto start = Clock::now();
  const std::span pages = os::map_pages(bytes);
  try {
    // The driver would fault the pages in on one thread, which is several times slower.
    const std::size_t huge_pages = bytes / os::kHugePageBytes;
    CopyPool::Batch(*copy_pool_, huge_pages, huge_pages - 1, [&](std::size_t huge_page) {
      for (std::size_t at = 0; at < os::kHugePageBytes; at += os::kPageBytes) {
        pages[huge_page * os::kHugePageBytes + at] = std::byte{};
      }
    }).run_all();
    device.pin(pages);
    if (bytes >= 32 * kMiB) {
      ns_per_byte_ = Nanos(Clock::now() - start).count() / static_cast<double>(bytes);
    }
    return pages;
  } catch (...) {
    os::unmap_pages(pages);
    throw;
  }
}

}  // namespace offload
