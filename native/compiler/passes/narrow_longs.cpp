#include <utility>

#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

constexpr int kDeepestOffset = 6;

/// The low half of its result depends only on the low halves of its operands.
bool keeps_to_low_half(const Function& function, const Value& value) {
  const bool shifts_little =
      value.op == Op::kShl && (function.constant_of(value.operands[1]).value_or(32) & 63) < 32;
  return value.type == Type::kLong &&
         (value.op == Op::kAdd || value.op == Op::kSub || value.op == Op::kMul || shifts_little);
}

bool widens_an_int(const Function& function, const Value& value) {
  return value.op == Op::kToLong && function[value.operands[0]].type == Type::kInt;
}

bool comes_from_an_int(const Function& function, ValueId id, int depth) {
  const Value& value = function[id];
  if (depth == 0 || !keeps_to_low_half(function, value)) return widens_an_int(function, value);
  return comes_from_an_int(function, value.operands[0], depth - 1) ||
         comes_from_an_int(function, value.operands[1], depth - 1);
}

/// Appends what works out the low half to the block of `user`.
ValueId low_half(Function& function, const Value& user, ValueId id, int depth) {
  const Value& value = function[id];
  if (value.type == Type::kInt) return id;
  if (value.op == Op::kConstant) return function.constant(Type::kInt, value.immediate);
  if (widens_an_int(function, value)) return value.operands[0];
  Value half{.op = Op::kToInt, .type = Type::kInt, .operands = {id}, .site = user.site};
  if (depth > 0 && keeps_to_low_half(function, value)) {
    half.op = value.op;
    half.operands = {low_half(function, user, value.operands[0], depth - 1),
                     low_half(function, user, value.operands[1], depth - 1)};
  }
  return function.append(user.block, std::move(half));
}

}  // namespace

void narrow_longs(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    Replacements replacements;
    for (const BlockId block : function->reverse_postorder()) {
      for (const ValueId id : std::exchange(function->blocks[block].code, {})) {
        const Value& value = (*function)[id];
        if (value.op == Op::kToInt &&
            comes_from_an_int(*function, value.operands[0], kDeepestOffset)) {
          replacements.add(id, low_half(*function, value, value.operands[0], kDeepestOffset));
        }
        function->blocks[block].code.push_back(id);
      }
    }
    replacements.apply(*function);
    remove_dead_code(*function);
  }
}

}  // namespace offload::compiler
