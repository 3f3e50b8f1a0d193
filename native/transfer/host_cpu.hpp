// Everything that depends on the processor's instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace offload {

enum class VectorWidth : std::uint8_t { kSse2, kAvx2, kAvx512 };

/// The widest vector instructions that this processor has.
VectorWidth widest_vectors();

enum class CopyStyle : std::uint8_t {
  kCached,     ///< For data that fits in the caches and is read again soon.
  kStreaming,  ///< Bypasses the caches, which saves reading each target line before writing it.
};

/// Copies between ranges that do not overlap, at any alignment.
void copy_bytes(std::span<const std::byte> from, std::byte* to, CopyStyle style,
                VectorWidth vectors = widest_vectors()) noexcept;

/// Tells the processor that this thread is spinning.
void spin_pause() noexcept;

}  // namespace offload
