// The JVM's types, and the descriptors that name them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace offload::compiler {

/// Each value is the type's descriptor.
enum class Type : char {
  kVoid = 'V',
  kBoolean = 'Z',
  kByte = 'B',
  kChar = 'C',
  kShort = 'S',
  kInt = 'I',
  kLong = 'J',
  kFloat = 'F',
  kDouble = 'D',
  kReference = 'L',
};

/// Something that a kernel cannot do. The path that needs it traps; other paths are unharmed.
struct Unsupported : std::runtime_error {
  explicit Unsupported(const std::string& construct, const std::string& advice = {})
      : std::runtime_error(construct), advice_(advice) {}

  /// What the user can write in its place.
  [[nodiscard]] std::string way_round() const { return advice_.what(); }

 private:
  /// Unlike a string, it is copied without throwing.
  std::runtime_error advice_;
};

/// The whole call stays on the JVM: it is past a limit, or its code is malformed.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Past a limit on the code's size, which less of the code might meet.
struct TooMuchCode : Refusal {
  using Refusal::Refusal;
};

/// The bytes that a value takes in device memory.
constexpr std::size_t width(Type type) {
  switch (type) {
    case Type::kVoid:
      return 0;
    case Type::kBoolean:
    case Type::kByte:
      return 1;
    case Type::kChar:
    case Type::kShort:
      return 2;
    case Type::kInt:
    case Type::kFloat:
      return 4;
    case Type::kReference:
      return 16;
    default:
      return 8;
  }
}

/// The type that a value has on the operand stack.
constexpr Type promoted(Type type) {
  return width(type) == 1 || width(type) == 2 ? Type::kInt : type;
}

constexpr bool takes_two_slots(Type type) { return width(type) == 8; }

/// The type of the descriptor that `text` starts with.
Type type_of(std::string_view text);

struct Signature {
  explicit Signature(std::string_view descriptor);

  std::vector<Type> parameters;
  Type result;
  /// The same as descriptors, which are parts of the one that was given.
  std::vector<std::string_view> parameter_descriptors;
  std::string_view result_descriptor;
};

/// "java/util/List" as "java.util.List".
std::string dotted(std::string_view internal_name);

/// "Ljava/util/List;" as "java/util/List". An array's descriptor is its name.
std::string class_name_in(std::string_view descriptor);
std::string descriptor_of_class(const std::string& name);

}  // namespace offload::compiler
