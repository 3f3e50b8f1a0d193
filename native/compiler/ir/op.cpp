#include "compiler/ir/op.hpp"

#include <algorithm>
#include <array>

namespace offload::compiler {
namespace {

#define OFFLOAD_INFO(op, name, effect, operands) OpInfo{name, Effect::effect, operands},
constexpr std::array kOps{OFFLOAD_OPS(OFFLOAD_INFO)};
#undef OFFLOAD_INFO

}  // namespace

const OpInfo& info(Op op) { return kOps.at(static_cast<std::size_t>(op)); }

std::optional<Op> op_named(std::string_view name) {
  const auto* found = std::ranges::find(kOps, name, &OpInfo::name);
  return found == kOps.end() ? std::nullopt : std::optional(static_cast<Op>(found - kOps.begin()));
}

}  // namespace offload::compiler
