// What a local, an operand, a field or an element holds on a path.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "compiler/types.hpp"

namespace offload::lookahead {

using compiler::Type;

/// Why a value cannot be foreseen.
enum class Doubt : std::uint8_t {
  kClock,
  kIdentityHash,
  kNanBits,
  kRace,
  kWeakReference,
  kRemovedObject,
  kLambdaIdentity,
};

/// Zero is also null, so a new object's fields need no types.
struct Value {
  enum class Kind : std::uint8_t {
    kNumber,   ///< An int or a float is in the low half, and the rest is arbitrary.
    kObject,   ///< `bits` is its number in the PathHeap.
    kUnknown,  ///< `bits` is a Doubt.
    kUnread,   ///< A local that is still in the thread's own frame.
  };

  std::int64_t bits = 0;
  Kind kind = Kind::kNumber;

  static Value unknown(Doubt doubt) { return {static_cast<std::int64_t>(doubt), Kind::kUnknown}; }

  template <class T>
  static Value of(T number) {
    if constexpr (std::is_same_v<T, float>) {
      return {std::bit_cast<std::int32_t>(number)};
    } else if constexpr (std::is_same_v<T, double>) {
      return {std::bit_cast<std::int64_t>(number)};
    } else {
      return {static_cast<std::int64_t>(number)};
    }
  }

  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (sizeof(T) == sizeof bits) {
      return std::bit_cast<T>(bits);
    } else {
      return std::bit_cast<T>(static_cast<std::int32_t>(bits));
    }
  }

  [[nodiscard]] bool is_unknown() const { return kind == Kind::kUnknown; }
  [[nodiscard]] bool is_null() const { return kind == Kind::kNumber && bits == 0; }
  /// As a place of that type would hold it.
  [[nodiscard]] Value narrowed(Type type) const;

  bool operator==(const Value& other) const = default;
};

/// Throws PathEnds. `deed` follows "the code".
[[noreturn]] void stop(const std::string& deed);
/// The same, for a use such as "branches on".
[[noreturn]] void stop_at_unknown(Value value, std::string_view use);
[[noreturn]] void stop_at_throw(std::string_view exception);

inline Value known(Value value, std::string_view use) {
  if (value.is_unknown()) stop_at_unknown(value, use);
  return value;
}

/// As in HotSpot's frames, a long or a double takes two slots and lies in the second.
class Operands {
 public:
  Value* top = nullptr;

  static constexpr int slots_of(Type type) {
    return type == Type::kVoid ? 0 : compiler::takes_two_slots(type) ? 2 : 1;
  }

  void push(Value value) { *top++ = value; }
  Value pop() { return *--top; }

  void push(Value value, Type type) {
    if (type == Type::kVoid) return;
    top += slots_of(type);
    top[-1] = value;
  }

  Value pop(Type type) {
    if (type == Type::kVoid) return {};
    const Value value = top[-1];
    top -= slots_of(type);
    return value;
  }
};

}  // namespace offload::lookahead
