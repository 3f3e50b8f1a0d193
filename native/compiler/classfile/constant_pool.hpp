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
  struct Reference {
    std::string owner;
    std::string name;
    std::string descriptor;
  };

  struct Constant {
    /// A reference for a string.
    Type type;
    /// An int or a float is in the low half.
    std::int64_t bits;
  };

  explicit ConstantPool(std::span<const std::uint8_t> bytes);

  [[nodiscard]] const std::string& class_name(int index) const;
  /// A field or a method.
  [[nodiscard]] Reference reference(int index) const;
  /// The method name of an invokedynamic.
  [[nodiscard]] const std::string& dynamic_name(int index) const;
  /// Throws Unsupported for anything but a number or a string.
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
