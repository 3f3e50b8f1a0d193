#include "runtime/gpu_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <utility>

#include "device/host_os.hpp"

namespace offload {
namespace {

constexpr std::size_t kNoCap = std::numeric_limits<std::size_t>::max();
// More threads than this cannot beat the link.
constexpr unsigned kMostCopyThreads = 16;
constexpr std::chrono::milliseconds kAllocationLatency{1};

unsigned helper_count(const Options& options) {
  const unsigned threads = std::min(options.threads.value_or(kMostCopyThreads), kMostCopyThreads);
  return std::clamp(threads, 1U, os::available_cpus()) - 1;
}

}  // namespace

GpuContext::GpuContext(std::unique_ptr<Device> device, const Options& options,
                       const CopyPool::ThreadSetup& thread_setup)
    : device_(std::move(device)),
      copy_pool_(helper_count(options), thread_setup),
      device_memory_(
          {.allocate =
               [this](std::size_t bytes) { return std::span(device_->allocate(bytes), bytes); },
           .free = [this](std::span<std::byte> memory) { device_->free(memory.data()); }},
          options.device_memory.value_or(kNoCap)),
      pinned_memory_({.allocate = [this](std::size_t bytes) { return allocate_pinned(bytes); },
                      .free =
                          [this](std::span<std::byte> memory) {
                            device_->unpin(memory);
                            os::unmap_pages(memory);
                          }},
                     kNoCap) {}

std::span<std::byte> GpuContext::allocate_pinned(std::size_t bytes) {
  // One at a time, so that each sees what the one before has left.
  const std::scoped_lock lock(pinning_mutex_);
  // Pinned pages cannot be swapped out, and taking the last ones gets the process killed.
  const std::size_t available = os::available_memory();
  if (bytes > available / 4 * 3) {
    throw DeviceError(Reason::kHostMemory,
                      fmt::format("the call needs {:.0f} MiB of pinned memory, more than three "
                                  "quarters of the {:.0f} MiB that the host has available",
                                  in_mib(bytes), in_mib(available)));
  }
  const auto start = Clock::now();
  const std::span pages = os::map_pages(bytes);
  try {
    // The driver would fault the pages in on one thread, which is several times slower.
    const std::size_t huge_pages = bytes / os::kHugePageBytes;
    CopyPool::Batch(copy_pool_, huge_pages, huge_pages - 1, [&](std::size_t huge_page) {
      for (std::size_t at = 0; at < os::kHugePageBytes; at += os::kPageBytes) {
        pages[huge_page * os::kHugePageBytes + at] = std::byte{};
      }
    }).run_all();
    device_->pin(pages);
    if (bytes >= 32 * kMiB) {
      pinning_ns_per_byte_ = Nanos(Clock::now() - start).count() / static_cast<double>(bytes);
    }
    return pages;
  } catch (...) {
    os::unmap_pages(pages);
    throw;
  }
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

Nanos GpuContext::allocation_time(const Footprint& footprint) const {
  Nanos time{};
  if (!device_memory_.can_lend(footprint.device_bytes)) time += kAllocationLatency;
  if (!pinned_memory_.can_lend(footprint.pinned_bytes)) {
    time += kAllocationLatency +
            Nanos(pinning_ns_per_byte_ * static_cast<double>(footprint.pinned_bytes));
  }
  return time;
}

Footprint GpuContext::held() const {
  return {device_memory_.held_bytes(), pinned_memory_.held_bytes()};
}

void GpuContext::trim(Clock::time_point cutoff) {
  device_memory_.trim(cutoff);
  pinned_memory_.trim(cutoff);
}

GpuContext::Workspace::Workspace(GpuContext& context, const Footprint& footprint)
    : context_(context),
      exceptions_at_start_(std::uncaught_exceptions()),
      device_(context.device_memory_.acquire(footprint.device_bytes)),
      pinned_(context.pinned_memory_.acquire(footprint.pinned_bytes)),
      queue_(context.take_queue()) {}

GpuContext::Workspace::~Workspace() {
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    // A failed call may leave transfers queued, which must end before the memory is lent again.
    queue_->drain();
    return;
  }
  const std::scoped_lock lock(context_.queues_mutex_);
  context_.idle_queues_.push_back(std::move(queue_));
}

}  // namespace offload
