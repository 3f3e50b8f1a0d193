#pragma once

#include <cstddef>
#include <span>

namespace offload {

/// The memory of a buffer or a segment that a call reads or writes.
struct NativeUse {
  std::span<std::byte> memory;
  bool written = false;
};

/// The card has a copy of each, so a write to one would not show in another. Throws
/// compiler::Refusal if written memory shares addresses, or bytes of a file, with any that is used.
void check_native_overlaps(std::span<const NativeUse> uses);

}  // namespace offload
