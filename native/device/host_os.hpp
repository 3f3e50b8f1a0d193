// Everything that the runtime asks of the operating system.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "device/units.hpp"

namespace offload::os {

inline constexpr std::size_t kPageBytes = 4 * kKiB;
inline constexpr std::size_t kHugePageBytes = 2 * kMiB;

/// How many CPUs this process may keep busy, by its affinity and its container's quota.
unsigned available_cpus(const std::filesystem::path& root = "/");

/// The size of the processor's last cache, or 0 if that is unknown.
std::size_t shared_cache_bytes();

/// What could be allocated without swapping or passing the container's limit.
std::size_t available_memory(const std::filesystem::path& root = "/");

/// The lowest memory limit of the process's cgroups, if that is less than the machine has.
std::optional<std::size_t> container_limit(const std::filesystem::path& root = "/");

/// Untouched memory, on huge pages where the kernel grants them. `bytes` is a multiple of
/// kHugePageBytes. Throws std::bad_alloc.
std::span<std::byte> map_pages(std::size_t bytes);
void unmap_pages(std::span<std::byte> pages) noexcept;

/// Stays loaded until the process ends.
class SharedLibrary {
 public:
  /// A bare name is looked for on the loader's path. Throws std::runtime_error with the cause.
  explicit SharedLibrary(const std::filesystem::path& name);

  [[nodiscard]] std::filesystem::path file() const;
  /// Null if there is none of that name.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }
  /// From now on, the library's own calls to set a signal's handler do nothing. Calls that do not
  /// go through its table of imported functions are out of reach.
  void keep_from_setting_signal_handlers() const;

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_;
};

/// As the loader maps a library, which a noexec mount or a security module may refuse.
bool can_map_as_code(int descriptor);

/// The path with a leading ~ or ~user replaced, as a shell would have if the path began a word.
std::filesystem::path expand_home(const std::string& path);

/// The handler runs in the child of every later fork. Returns whether it will.
bool call_in_child_of_fork(void (*handler)());

bool on_main_thread();
/// How long this thread has had a processor.
Nanos thread_time();
void name_this_thread(const char* name);

/// Has the effect of a full memory fence in each of the process's threads, so that those need none
/// of their own. It works only once the first has returned true.
bool can_fence_all_threads();
void fence_all_threads();

/// Sleeps while `word` is `expected`; may return early. Unlike std::atomic's notify, `wake` rouses
/// a chosen number of threads in one system call.
void sleep_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected);
void wake(const std::atomic<std::uint32_t>& word, unsigned threads);

}  // namespace offload::os
