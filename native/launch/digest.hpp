#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace offload {

/// A 128-bit hash.
using Digest = std::array<std::uint64_t, 2>;

Digest digest_of(std::span<const std::byte> bytes);

}  // namespace offload
