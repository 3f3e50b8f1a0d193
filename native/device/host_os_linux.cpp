#include "device/host_os.hpp"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <memory>
#include <new>
#include <vector>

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

std::filesystem::path expand_home(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const std::string user = path.substr(1, path.find('/') - 1);
  const std::string rest = path.substr(1 + user.size());
  const char* home = secure_getenv("HOME");
  if (user.empty() && home != nullptr && *home == '/') return home + rest;

  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> texts(16 * kKiB);
  if (user.empty()) {
    getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &found);
  } else {
    getpwnam_r(user.c_str(), &entry, texts.data(), texts.size(), &found);
  }
  return found == nullptr ? path : found->pw_dir + rest;
}

bool call_in_child_of_fork(void (*handler)()) {
  return pthread_atfork(nullptr, nullptr, handler) == 0;
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

Nanos thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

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
