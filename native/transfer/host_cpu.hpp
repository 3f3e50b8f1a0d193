// Everything that depends on the processor's instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace offload {

inline constexpr std::size_t kLineBytes = 64;

enum class VectorWidth : std::uint8_t { kSse2, kAvx2, kAvx512 };

/// The widest vector instructions that this processor has.
VectorWidth widest_vectors();

namespace detail {

template <class Action>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const Action& action) {
  action();
}

template <class Action>
[[gnu::target("avx512f,avx512bw"), gnu::flatten]] void with_avx512(const Action& action) {
  action();
}

}  // namespace detail

/// Runs a copy of `action`, and of all that it calls, whose loops are compiled for these vectors.
template <class Action>
void with_vectors(VectorWidth vectors, const Action& action) {
  if (vectors == VectorWidth::kAvx512) return detail::with_avx512(action);
  if (vectors == VectorWidth::kAvx2) return detail::with_avx2(action);
  action();
}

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
