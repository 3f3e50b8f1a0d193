#include "compiler/cuda/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace offload::compiler {
namespace {

std::string keeping(std::string_view text, std::string_view punctuation) {
  std::string kept(text);
  const auto is_unsafe = [&](char letter) {
    return (letter < '0' || letter > '9') && (letter < 'A' || letter > 'Z') &&
           (letter < 'a' || letter > 'z') && punctuation.find(letter) == std::string_view::npos;
  };
  std::ranges::replace_if(kept, is_unsafe, '_');
  return kept;
}

template <class Integer>
std::string integer_literal(Integer value, std::string_view suffix) {
  // C++ reads the lowest value as the negation of one that is too high.
  if (value == std::numeric_limits<Integer>::min())
    return fmt::format("({}{} - 1)", value + 1, suffix);
  return fmt::format("{}{}", value, suffix);
}

template <class Real, class Integer>
std::string real_literal(Integer bits, std::string_view suffix, std::string_view bits_suffix) {
  const auto value = std::bit_cast<Real>(bits);
  if (value != 0 && !std::isnormal(value)) {
    return fmt::format("from_bits({})", integer_literal(bits, bits_suffix));
  }
  const std::string digits = fmt::format("{}", value);
  const bool looks_whole = digits.find_first_of(".e") == std::string::npos;
  return fmt::format("{}{}{}", digits, looks_whole ? ".0" : "", suffix);
}

}  // namespace

std::string type_name(Type type) {
  switch (type) {
    case Type::kVoid:
      return "void";
    case Type::kBoolean:
      return "jboolean";
    case Type::kByte:
      return "jbyte";
    case Type::kChar:
      return "jchar";
    case Type::kShort:
      return "jshort";
    case Type::kInt:
      return "jint";
    case Type::kLong:
      return "jlong";
    case Type::kFloat:
      return "jfloat";
    case Type::kDouble:
      return "jdouble";
    default:
      return "Ref";
  }
}

std::string_view memory_name(Memory memory) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "kConstant", "kTracked", "kPlain", "kEither", "kInterleaved"});
  return kNames.at(static_cast<std::size_t>(memory));
}

std::string literal(Type type, std::int64_t bits) {
  const auto low = static_cast<std::int32_t>(bits);
  switch (type) {
    case Type::kLong:
      return integer_literal(bits, "LL");
    case Type::kFloat:
      return real_literal<float>(low, "f", "");
    case Type::kDouble:
      return real_literal<double>(bits, "", "LL");
    case Type::kReference:
      return bits == 0 ? "Ref{}" : "opaque_constant()";
    default:
      return integer_literal(low, "");
  }
}

std::string identifier(const Member& member, std::size_t number) {
  const std::string& owner = member.owner->name();
  std::string name = keeping(owner.substr(owner.rfind('/') + 1) + "_" + member.name, "");
  // C++ keeps names with two underscores for itself.
  const auto repeats =
      std::ranges::unique(name, [](char a, char b) { return a == '_' && b == '_'; });
  name.erase(repeats.begin(), repeats.end());
  return fmt::format("{}{}{}{}", name.front() < 'A' || name.front() == '_' ? "j" : "", name,
                     name.back() == '_' ? "" : "_", number);
}

std::string comment(std::string_view text) { return "// " + keeping(text, " .,:;$<>()[/"); }

}  // namespace offload::compiler
