// Copies to and from the memory of direct buffers and segments. A call sends more of that than its
// elements may use, and the rest may be freed, or lie past the end of its file. So the operating
// system makes these copies, and a bad address is an error and no crash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "heap/heap_access.hpp"

namespace offload {

/// Each returns whether it has copied all.
bool read_native(std::byte* from, std::span<std::byte> to) noexcept;
bool write_native(std::byte* base, std::span<const HeapAccess::Run> runs) noexcept;

/// Whether the system lets this process make such copies of that memory at all.
bool can_copy_native(std::span<std::byte> memory) noexcept;

/// False if the first byte, which must have been read, is known to be this process's alone, so that
/// no write to it reaches a file. Its cost does not grow with the number of mappings.
bool may_be_in_file(std::span<const std::byte> memory);

/// Its device and its inode.
using MappedFile = std::pair<std::uint64_t, std::uint64_t>;

struct FileMapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// Of `start`, in the file.
  std::uint64_t offset = 0;
  MappedFile file;
  /// Whether writes reach the file.
  bool is_shared = false;
};

/// This process's, in the order of their addresses. Throws compiler::Refusal if they are hidden.
std::vector<FileMapping> file_mappings();

}  // namespace offload
