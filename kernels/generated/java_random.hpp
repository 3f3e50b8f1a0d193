// The numbers behind ThreadLocalRandom, Math.random and generators that are made without a seed.
#pragma once

#include "java_heap.hpp"

namespace java {

/// SplitMix64 (Steele, Lea and Flood, 2014). Each element, and each of its lanes, has a start and a
/// step of its own, so that their sequences do not overlap.
class Generator {
 public:
  JAVA_FUNCTION Generator(const Launch& launch, jlong position, unsigned stream)
      : state_(mix(mix(launch.seed + kGolden * wrapping(add(launch.first, position))) +
                   kGolden * stream)),
        step_(mix(state_ ^ launch.seed) | 1) {
    // The mixer copes badly with a step whose bits seldom change.
    if (bit_count(jlong(step_ ^ step_ >> 1)) < 24) step_ ^= 0xAAAAAAAAAAAAAAAAULL;
  }

  JAVA_FUNCTION jlong next() { return jlong(mix(state_ += step_)); }

 private:
  static constexpr unsigned long long kGolden = 0x9E3779B97F4A7C15ULL;

  /// Stafford's variant 13.
  static JAVA_FUNCTION unsigned long long mix(unsigned long long bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
  }

  unsigned long long state_;
  unsigned long long step_;
};

}  // namespace java
