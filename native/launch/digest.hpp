#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace offload {

/// A 128-bit hash, as `xxhsum -H2` prints it.
using Digest = std::array<std::uint64_t, 2>;

Digest digest_of(std::span<const std::byte> bytes);
/// The same, of all that `next` gives before it gives nothing.
Digest digest_of_parts(const std::function<std::span<const std::byte>()>& next);

}  // namespace offload
