// How types, constants and users' names are spelt in generated source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/ir/function.hpp"

namespace offload::compiler {

std::string type_name(Type type);
std::string_view memory_name(Memory memory);

/// Exact, for every bit pattern.
std::string literal(Type type, std::int64_t bits);

/// Such as `Point_x_3`. The number keeps it apart from all other names.
std::string identifier(const Member& member, std::size_t number);

/// A Java name may hold a line break, a backslash or anything else.
std::string comment(std::string_view text);

}  // namespace offload::compiler
