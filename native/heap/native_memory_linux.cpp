#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <utility>

#include "compiler/types.hpp"
#include "heap/native_memory.hpp"

namespace offload {

bool read_native(std::byte* from, std::span<std::byte> to) noexcept {
  const iovec own{to.data(), to.size()};
  const iovec other{from, to.size()};
  return process_vm_readv(getpid(), &own, 1, &other, 1, 0) == std::ssize(to);
}

bool write_native(std::byte* base, std::span<const HeapAccess::Run> runs) noexcept {
  constexpr std::size_t kAtOnce = 256;
  std::array<iovec, kAtOnce> own{};
  std::array<iovec, kAtOnce> other{};
  while (!runs.empty()) {
    const std::size_t count = std::min(runs.size(), kAtOnce);
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const auto& [offset, from] = runs[index];
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the call only reads it.
      own.at(index) = {const_cast<std::byte*>(from.data()), from.size()};
      other.at(index) = {base + offset, from.size()};
      bytes += from.size();
    }
    if (std::cmp_not_equal(process_vm_writev(getpid(), own.data(), count, other.data(), count, 0),
                           bytes))
      return false;
    runs = runs.subspan(count);
  }
  return true;
}

bool can_copy_native(std::span<std::byte> memory) noexcept {
  std::array<std::byte, 1> first{};
  std::byte copy{};
  return memory.empty() || (read_native(memory.data(), first) &&
                            write_native(&copy, std::array{HeapAccess::Run{0, first}}));
}

bool may_be_in_file(std::span<const std::byte> memory) {
  constexpr std::uint64_t kPresent = std::uint64_t{1} << 63U;
  constexpr std::uint64_t kFileOrShared = std::uint64_t{1} << 61U;
  const auto page =
      reinterpret_cast<std::uintptr_t>(memory.data()) / static_cast<std::size_t>(getpagesize());
  std::ifstream pages;
  // A buffer would have the kernel look at a thousand pages.
  pages.rdbuf()->pubsetbuf(nullptr, 0);
  pages.open("/proc/self/pagemap", std::ios::binary);
  std::uint64_t entry = 0;
  pages.seekg(static_cast<std::streamoff>(page * sizeof entry));
  pages.read(reinterpret_cast<char*>(&entry), sizeof entry);
  return (entry & (kPresent | kFileOrShared)) != kPresent;
}

std::vector<FileMapping> file_mappings() {
  std::ifstream maps("/proc/self/maps");
  std::vector<FileMapping> mappings;
  FileMapping one;
  char separator = 0;
  std::string permissions;
  unsigned major = 0;
  unsigned minor = 0;
  while (maps >> std::hex >> one.start >> separator >> one.end >> permissions >> one.offset >>
         major >> separator >> minor >> std::dec >> one.file.second) {
    one.file.first = makedev(major, minor);
    one.is_shared = permissions.ends_with('s');
    if (one.file.second != 0) mappings.push_back(one);
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  if (maps.eof()) return mappings;
  throw compiler::Refusal(
      "/proc/self/maps cannot be read, so two buffers or segments may be the same part of a file; "
      "write to an array");
}

}  // namespace offload
