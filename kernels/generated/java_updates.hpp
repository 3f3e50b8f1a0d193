// Atomic updates of the card's copy of a place. The host merges its change into the heap.
#pragma once

#include "java_operators.hpp"

namespace java {

template <int kBytes>
struct Unsigned {
  using Type = unsigned;
};
template <>
struct Unsigned<8> {
  using Type = unsigned long long;
};

/// A minimum, a maximum or a mask soon stops changing, and is then only read.
template <class Operator, class T>
JAVA_FUNCTION void update_by_swapping(T* address, T term) {
  using Bits = typename Unsigned<sizeof(T)>::Type;
  auto* const place = reinterpret_cast<Bits*>(address);
  for (Bits seen = *static_cast<volatile Bits*>(place);;) {
    const Bits wanted = same_bits<Bits>(Operator::apply(same_bits<T>(seen), term));
    if (wanted == seen) return;
    const Bits found = atomicCAS(place, seen, wanted);
    if (found == seen) return;
    seen = found;
  }
}

template <class T>
JAVA_FUNCTION auto* as_unsigned(T* address) {
  return reinterpret_cast<decltype(wrapping(*address))*>(address);
}

template <class T, class Operator>
JAVA_FUNCTION void update_by(Operator, T* address, T term) {
  update_by_swapping<Operator>(address, term);
}

template <class T>
JAVA_FUNCTION void update_by(by_bit_xor, T* address, T term) {
  atomicXor(as_unsigned(address), wrapping(term));
}

template <class T>
JAVA_FUNCTION void update_by(by_add, T* address, T term) {
  // The card's addition of floats flushes the tiniest to zero.
  if constexpr (kIsReal<T> && sizeof(T) == sizeof(jfloat)) {
    if (absolute(term) < 1e-30f) return update_by_swapping<by_add>(address, term);
  }
  atomicAdd(as_unsigned(address), wrapping(term));
}

template <class Operator, class T>
JAVA_FUNCTION void update(T* address, T term) {
  update_by(Operator(), address, term);
}

/// For a sum that keeps its order. The second of each pair starts from the heap's value.
template <class T>
JAVA_FUNCTION void add_to_pair(T* pairs, jint index, T term) {
  T* const pair = pairs + 2LL * index;
  update<by_add>(pair, term);
  update<by_add>(pair + 1, term);
}

}  // namespace java
