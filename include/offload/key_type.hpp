#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace offload {

template <class T>
concept SortKey =
    std::same_as<T, float> || std::same_as<T, double> ||
    (std::integral<T> && !std::same_as<T, bool> && !std::is_const_v<T> && sizeof(T) <= 8);

/// All that a sort needs to know about its keys.
struct KeyType {
  enum class Kind : std::uint8_t { kSigned, kUnsigned, kFloat };

  Kind kind;
  /// In bytes: 1, 2, 4 or 8.
  std::uint8_t width;

  template <SortKey T>
  static constexpr KeyType of() {
    if constexpr (std::floating_point<T>) {
      return {Kind::kFloat, sizeof(T)};
    } else {
      return {std::signed_integral<T> ? Kind::kSigned : Kind::kUnsigned, sizeof(T)};
    }
  }
};

}  // namespace offload
