// The words that the IR's printer and parser share.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "compiler/types.hpp"

namespace offload::compiler {

inline constexpr auto kTypeWords =
    std::to_array<std::pair<Type, std::string_view>>({{Type::kVoid, "void"},
                                                      {Type::kBoolean, "boolean"},
                                                      {Type::kByte, "byte"},
                                                      {Type::kChar, "char"},
                                                      {Type::kShort, "short"},
                                                      {Type::kInt, "int"},
                                                      {Type::kLong, "long"},
                                                      {Type::kFloat, "float"},
                                                      {Type::kDouble, "double"},
                                                      {Type::kReference, "ref"}});

/// Before a NaN's bits, in hexadecimal.
inline constexpr std::string_view kNanWord = "nan.";

// Each in the order of its enum.
inline constexpr auto kMemoryWords =
    std::to_array<std::string_view>({"", "constant", "tracked", "plain", "either", "interleaved"});
inline constexpr auto kOriginWords =
    std::to_array<std::string_view>({"", "heap", "statics", "new"});
inline constexpr auto kStorageWords =
    std::to_array<std::string_view>({"", "value", "local", "reused", "arena", "result"});

}  // namespace offload::compiler
