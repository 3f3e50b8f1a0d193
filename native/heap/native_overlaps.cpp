#include "heap/native_overlaps.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "compiler/types.hpp"
#include "heap/native_memory.hpp"

namespace offload {
namespace {

/// Addresses, or with a file, offsets in that.
struct Extent {
  std::uint64_t start;
  std::uint64_t end;
  bool written;
  MappedFile file{};
};

bool a_write_overlaps(std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, [](const Extent& one) { return std::tie(one.file, one.start); });
  MappedFile file{};
  std::uint64_t used_up_to = 0;
  std::uint64_t written_up_to = 0;
  for (const Extent& extent : extents) {
    if (extent.file != file) used_up_to = written_up_to = 0;
    file = extent.file;
    if (extent.start < (extent.written ? used_up_to : written_up_to)) return true;
    used_up_to = std::max(used_up_to, extent.end);
    if (extent.written) written_up_to = std::max(written_up_to, extent.end);
  }
  return false;
}

std::vector<Extent> parts_in_files(std::span<const Extent> addresses) {
  const std::vector<FileMapping> mappings = file_mappings();
  std::vector<Extent> parts;
  for (const Extent& used : addresses) {
    auto mapping = std::ranges::upper_bound(mappings, used.start, {}, &FileMapping::end);
    for (; mapping != mappings.end() && mapping->start < used.end; ++mapping) {
      const std::uint64_t shift = mapping->offset - mapping->start;
      parts.push_back({std::max(used.start, mapping->start) + shift,
                       std::min(used.end, mapping->end) + shift, used.written && mapping->is_shared,
                       mapping->file});
    }
  }
  return parts;
}

}  // namespace

void check_native_overlaps(std::span<const NativeUse> uses) {
  if (uses.size() < 2 || std::ranges::none_of(uses, &NativeUse::written)) return;
  std::vector<Extent> addresses;
  for (const auto& [memory, written] : uses) {
    const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
    addresses.push_back({start, start + memory.size(), written});
  }
  if (a_write_overlaps(addresses)) {
    throw compiler::Refusal(
        "the code writes to a buffer or segment that partly overlaps another; use one of them "
        "for that memory");
  }
  const auto may_write_file = [](const NativeUse& use) {
    return use.written && may_be_in_file(use.memory);
  };
  if (std::ranges::any_of(uses, may_write_file) && a_write_overlaps(parts_in_files(addresses))) {
    throw compiler::Refusal(
        "the code writes to a part of a file that it also uses through another mapping; use one "
        "mapping for that part");
  }
}

}  // namespace offload
