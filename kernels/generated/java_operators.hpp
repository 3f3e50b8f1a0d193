// The operations that accumulate, as types.
#pragma once

#include "java_rules.hpp"

namespace java {

#define JAVA_OPERATOR(name)                       \
  struct by_##name {                              \
    template <class T>                            \
    static JAVA_FUNCTION T apply(T all, T term) { \
      return name(all, term);                     \
    }                                             \
  };
JAVA_OPERATOR(add)
JAVA_OPERATOR(sub)
JAVA_OPERATOR(mul)
JAVA_OPERATOR(least)
JAVA_OPERATOR(greatest)
JAVA_OPERATOR(bit_and)
JAVA_OPERATOR(bit_or)
JAVA_OPERATOR(bit_xor)
#undef JAVA_OPERATOR

}  // namespace java
