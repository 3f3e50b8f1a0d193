#include <immintrin.h>

#include <algorithm>
#include <cstring>

#include "transfer/host_cpu.hpp"

namespace offload {
namespace {

// Each takes a whole number of lines, and a target aligned to one.

void stream_sse2(const std::byte* from, std::byte* to, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
}

[[gnu::target("avx2")]] void stream_avx2(const std::byte* from, std::byte* to, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(__m256i)) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + at)));
  }
}

[[gnu::target("avx512f")]] void stream_avx512(const std::byte* from, std::byte* to,
                                              std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(__m512i)) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
  }
}

}  // namespace

VectorWidth widest_vectors() {
  if (__builtin_cpu_supports("avx512bw")) return VectorWidth::kAvx512;
  return __builtin_cpu_supports("avx2") ? VectorWidth::kAvx2 : VectorWidth::kSse2;
}

void copy_bytes(std::span<const std::byte> from, std::byte* to, CopyStyle style,
                VectorWidth vectors) noexcept {
  if (style == CopyStyle::kCached) {
    std::memcpy(to, from.data(), from.size());
    return;
  }
  // Streaming stores need whole, aligned lines; the ragged ends are copied as usual.
  const std::size_t head =
      std::min(from.size(), (kLineBytes - reinterpret_cast<std::uintptr_t>(to)) % kLineBytes);
  const std::size_t body = (from.size() - head) / kLineBytes * kLineBytes;
  const std::size_t tail = head + body;
  const auto stream = vectors == VectorWidth::kAvx512 ? stream_avx512
                      : vectors == VectorWidth::kAvx2 ? stream_avx2
                                                      : stream_sse2;
  std::memcpy(to, from.data(), head);
  stream(from.data() + head, to + head, body);
  std::memcpy(to + tail, from.data() + tail, from.size() - tail);
  _mm_sfence();  // Streaming stores are not ordered with the flag that announces them.
}

void spin_pause() noexcept { _mm_pause(); }

}  // namespace offload
