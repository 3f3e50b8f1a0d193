#include "launch/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace offload {

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of_parts(const std::function<std::span<const std::byte>()>& next) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (auto part = next(); !part.empty(); part = next()) {
    XXH3_128bits_update(&state, part.data(), part.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {hash.high64, hash.low64};
}

}  // namespace offload
