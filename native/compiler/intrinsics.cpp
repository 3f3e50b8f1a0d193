#include "compiler/intrinsics.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace offload::compiler {
namespace {

/// Java's name and ours. Each stands for all its overloads.
using Entry = std::pair<std::string_view, std::string_view>;

/// The same in Math and StrictMath.
constexpr auto kExact = std::to_array<Entry>({{"abs", "absolute"},
                                              {"min", "least"},
                                              {"max", "greatest"},
                                              {"sqrt", "square_root"},
                                              {"fma", "fused_multiply_add"},
                                              {"floor", "round_down"},
                                              {"ceil", "round_up"},
                                              {"rint", "round_to_even"},
                                              {"IEEEremainder", "nearest_remainder"},
                                              {"multiplyHigh", "multiply_high"}});

constexpr auto kInexact = std::to_array<std::string_view>(
    {"exp", "expm1", "log", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "atan2",
     "sinh", "cosh", "tanh", "pow", "cbrt", "hypot"});

constexpr auto kIntegerBits = std::to_array<Entry>({{"bitCount", "bit_count"},
                                                    {"numberOfLeadingZeros", "leading_zeros"},
                                                    {"numberOfTrailingZeros", "trailing_zeros"}});

constexpr auto kFloatBits = std::to_array<Entry>({{"floatToRawIntBits", "to_bits"},
                                                  {"doubleToRawLongBits", "to_bits"},
                                                  {"intBitsToFloat", "from_bits"},
                                                  {"longBitsToDouble", "from_bits"}});

constexpr auto kOutOfBounds = std::to_array<std::string_view>(
    {"java/io/", "java/net/", "java/nio/", "java/text/", "java/lang/Class", "java/lang/StringBu",
     "java/lang/Thread", "java/lang/invoke/", "java/lang/ref/", "java/lang/reflect/",
     "java/util/Formatter", "java/util/concurrent/", "java/util/logging/", "java/util/stream/"});

template <std::size_t Size>
std::optional<std::string_view> look_up(const std::array<Entry, Size>& table,
                                        const Method& method) {
  const auto found = std::ranges::find(table, method.name, &Entry::first);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

bool is_math(const Class& type) {
  return type.name() == "java/lang/Math" || type.name() == "java/lang/StrictMath";
}

}  // namespace

std::optional<std::string_view> intrinsic(const Method& method) {
  const std::string& owner = method.owner->name();
  if (!method.is(kPublic) || !method.is(kStatic)) return std::nullopt;
  if (is_math(*method.owner)) return look_up(kExact, method);
  if (owner == "java/lang/Integer" || owner == "java/lang/Long") {
    return look_up(kIntegerBits, method);
  }
  if (owner == "java/lang/Float" || owner == "java/lang/Double") return look_up(kFloatBits, method);
  return std::nullopt;
}

bool is_inexact(const Method& method) {
  return is_math(*method.owner) && std::ranges::count(kInexact, method.name) != 0;
}

bool is_out_of_bounds(const Method& method) {
  return std::ranges::any_of(
      kOutOfBounds, [&](std::string_view part) { return method.owner->name().starts_with(part); });
}

bool is_in_jdk(const Class& type) {
  return type.name().starts_with("java/") || type.name().starts_with("jdk/") ||
         type.name().starts_with("sun/");
}

}  // namespace offload::compiler
