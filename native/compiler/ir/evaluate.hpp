#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/ir/op.hpp"
#include "compiler/types.hpp"

namespace offload::compiler {

/// The result of an operation on constant ints and longs, cut to `result`. Absent for another kind
/// of operation or result, and for one that would trap.
std::optional<std::int64_t> evaluate(Op op, Type result, std::span<const std::int64_t> operands);

constexpr bool is_whole(Type type) { return type == Type::kInt || type == Type::kLong; }

}  // namespace offload::compiler
