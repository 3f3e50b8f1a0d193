#include "device/host_os.hpp"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <new>

namespace offload::os {

std::span<std::byte> map_pages(std::size_t bytes) {
  const std::size_t padded = bytes + kHugePageBytes;
  void* mapping = mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();

  const std::span all(static_cast<std::byte*>(mapping), padded);
  std::size_t from_start = padded;
  std::align(kHugePageBytes, bytes, mapping, from_start);
  const std::size_t lead = padded - from_start;
  unmap_pages(all.first(lead));
  unmap_pages(all.subspan(lead + bytes));

  madvise(mapping, bytes, MADV_HUGEPAGE);
  madvise(mapping, bytes, MADV_DONTFORK);  // A fork would have to copy every pinned page.
  return all.subspan(lead, bytes);
}

void unmap_pages(std::span<std::byte> pages) noexcept {
  if (!pages.empty()) munmap(pages.data(), pages.size());
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

bool can_fence_all_threads() {
  return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void fence_all_threads() { syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0); }

void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nullptr, nullptr, 0);
}

void wake(const std::atomic<std::uint32_t>& word, unsigned threads) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

}  // namespace offload::os
