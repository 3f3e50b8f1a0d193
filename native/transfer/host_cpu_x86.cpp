#include <immintrin.h>

#include <algorithm>
#include <cstring>

#include "transfer/host_cpu.hpp"
#include "transfer/tune.hpp"

namespace offload {
namespace {

constexpr std::size_t kLineBytes = 64;

struct Sse2Line {
  static void stream(const std::byte* from, std::byte* to) {
    for (std::size_t at = 0; at < kLineBytes; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
};

struct Avx2Line {
  [[gnu::target("avx2")]] static void stream(const std::byte* from, std::byte* to) {
    for (std::size_t at = 0; at < kLineBytes; at += sizeof(__m256i)) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + at)));
    }
  }
};

struct Avx512Line {
  [[gnu::target("avx512f")]] static void stream(const std::byte* from, std::byte* to) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), _mm512_loadu_si512(from));
  }
};

template <class Line>
void stream_lines(const std::byte* from, std::byte* to, std::size_t lines) {
  const std::size_t strands = tune.strands, ahead = tune.prefetch;
  const std::size_t strand_bytes = lines / strands * kLineBytes;
  for (std::size_t at = 0; at < strand_bytes; at += kLineBytes) {
    for (std::size_t strand = 0; strand < strands; ++strand) {
      const std::size_t offset = strand * strand_bytes + at;
      if (ahead && at + ahead < strand_bytes) __builtin_prefetch(from + offset + ahead, 0, 0);
      Line::stream(from + offset, to + offset);
    }
  }
  for (std::size_t at = strands * strand_bytes; at < lines * kLineBytes; at += kLineBytes) {
    Line::stream(from + at, to + at);
  }
}

[[gnu::target("avx2"), gnu::flatten]] void stream_avx2(const std::byte* from, std::byte* to,
                                                       std::size_t lines) {
  stream_lines<Avx2Line>(from, to, lines);
}

[[gnu::target("avx512f"), gnu::flatten]] void stream_avx512(const std::byte* from, std::byte* to,
                                                            std::size_t lines) {
  stream_lines<Avx512Line>(from, to, lines);
}

}  // namespace

VectorWidth widest_vectors() {
  if (__builtin_cpu_supports("avx512f")) return VectorWidth::kAvx512;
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
  const std::size_t lines = (from.size() - head) / kLineBytes;
  const std::size_t tail = head + lines * kLineBytes;
  std::memcpy(to, from.data(), head);
  switch (vectors) {
    case VectorWidth::kAvx512:
      stream_avx512(from.data() + head, to + head, lines);
      break;
    case VectorWidth::kAvx2:
      stream_avx2(from.data() + head, to + head, lines);
      break;
    case VectorWidth::kSse2:
      stream_lines<Sse2Line>(from.data() + head, to + head, lines);
      break;
  }
  std::memcpy(to + tail, from.data() + tail, from.size() - tail);
  _mm_sfence();  // Streaming stores are not ordered with the flag that announces them.
}

void spin_pause() noexcept { _mm_pause(); }

}  // namespace offload
