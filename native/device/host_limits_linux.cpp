// What the machine and the container leave to this process.
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#include "device/host_os.hpp"

namespace offload::os {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

/// The number after `label` in a file of "label number" lines, or with no label the first word.
std::optional<std::size_t> read_number(const std::filesystem::path& path,
                                       std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// The process's cgroup for a controller of version 1, or with none its cgroup of version 2.
std::filesystem::path own_cgroup(const std::filesystem::path& root, const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    if (("," + controllers + ",").find("," + controller + ",") != std::string::npos) {
      return std::filesystem::path(path).relative_path();
    }
  }
  return {};
}

/// The least that `measure` gives for the process's cgroups: the limit of every ancestor binds too.
std::size_t least_of_cgroups(const std::filesystem::path& root, const char* controller,
                             std::size_t (*measure)(const std::filesystem::path& folder, bool v1)) {
  std::size_t least = kUnlimited;
  for (const bool v1 : {false, true}) {
    const char* const tree = v1 ? controller : "";
    auto folder = root / "sys/fs/cgroup" / tree;
    least = std::min(least, measure(folder, v1));
    for (const auto& child : own_cgroup(root, tree)) {
      least = std::min(least, measure(folder /= child, v1));
    }
  }
  return least;
}

std::size_t memory_limit(const std::filesystem::path& folder, bool v1) {
  return read_number(folder / (v1 ? "memory.limit_in_bytes" : "memory.max")).value_or(kUnlimited);
}

std::size_t memory_room(const std::filesystem::path& folder, bool v1) {
  const std::size_t limit = memory_limit(folder, v1);
  if (limit == kUnlimited) return kUnlimited;
  std::size_t used =
      read_number(folder / (v1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
  // The kernel drops cached files from both lists before it kills. tmpfs is on neither.
  for (const std::string list : {"inactive_file", "active_file"}) {
    const auto cached = read_number(folder / "memory.stat", v1 ? "total_" + list : list);
    used -= std::min(used, cached.value_or(0));
  }
  return limit - std::min(limit, used);
}

/// Rounded up, as the JVM does. With no quota the first number is "max" or -1.
std::size_t cpu_quota(const std::filesystem::path& folder, bool v1) {
  long long quota = 0;
  long long period = 0;
  if (v1) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  } else {
    std::ifstream(folder / "cpu.max") >> quota >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  return divide_up(static_cast<std::size_t>(quota), static_cast<std::size_t>(period));
}

std::size_t cpus_in_affinity() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) {
    return std::max(1U, std::thread::hardware_concurrency());
  }
  return static_cast<std::size_t>(CPU_COUNT(&cpus));
}

std::size_t meminfo(const std::filesystem::path& root, std::string_view label) {
  const auto kib = read_number(root / "proc/meminfo", label);
  return kib ? *kib * kKiB : kUnlimited;
}

}  // namespace

unsigned available_cpus(const std::filesystem::path& root) {
  return static_cast<unsigned>(
      std::min(cpus_in_affinity(), least_of_cgroups(root, "cpu", cpu_quota)));
}

std::size_t shared_cache_bytes() {
  // Not sysconf, which on some processors adds up caches that no one core can reach.
  static const auto kib = read_number("/sys/devices/system/cpu/cpu0/cache/index3/size");
  return kib.value_or(0) * kKiB;
}

std::size_t available_memory(const std::filesystem::path& root) {
  return std::min(meminfo(root, "MemAvailable:"), least_of_cgroups(root, "memory", memory_room));
}

std::optional<std::size_t> container_limit(const std::filesystem::path& root) {
  const std::size_t limit = least_of_cgroups(root, "memory", memory_limit);
  return limit < meminfo(root, "MemTotal:") ? std::optional(limit) : std::nullopt;
}

}  // namespace offload::os
