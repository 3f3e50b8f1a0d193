#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/types.hpp"

namespace offload::compiler {

/// A class's constant pool. A bad index or a wrong kind of entry throws Refusal.
class ConstantPool {
 public:
  enum Tag : std::uint8_t {
    kUtf8 = 1,
    kInteger = 3,
    kFloat = 4,
    kLong = 5,
    kDouble = 6,
    kClass = 7,
    kString = 8,
    kFieldRef = 9,
    kMethodRef = 10,
    kInterfaceMethodRef = 11,
    kNameAndType = 12,
    kMethodHandle = 15,
    kMethodType = 16,
    kDynamic = 17,
    kInvokeDynamic = 18,
    kModule = 19,
    kPackage = 20,
  };

  struct Reference {
    std::string owner;
    std::string name;
    std::string descriptor;
  };

  struct Constant {
    enum class Kind : std::uint8_t { kNumber, kString, kClass, kOther };

    Type type;
    /// An int or a float is in the low half.
    std::int64_t bits = 0;
    Kind kind = Kind::kNumber;
    /// The string, or the class's name.
    std::string text{};
  };

  explicit ConstantPool(std::span<const std::uint8_t> bytes);

  [[nodiscard]] const std::string& class_name(int index) const;
  /// A field or a method.
  [[nodiscard]] Reference reference(int index) const;
  /// The name and the descriptor of an invokedynamic.
  [[nodiscard]] Reference call_site(int index) const;
  /// The static methods that it has handles of. All bootstrap methods are among them.
  [[nodiscard]] std::vector<Reference> static_handles() const;
  /// Throws Unsupported for a number that a bootstrap method works out.
  [[nodiscard]] Constant constant(int index) const;

 private:
  struct Entry {
    std::uint8_t tag = 0;
    int first = 0;
    int second = 0;
    std::int64_t bits = 0;
    std::string text{};
  };

  [[nodiscard]] const Entry& entry(int index, std::uint8_t least_tag,
                                   std::uint8_t greatest_tag) const;
  [[nodiscard]] const std::string& text(int index) const;

  std::vector<Entry> entries_;
};

}  // namespace offload::compiler
