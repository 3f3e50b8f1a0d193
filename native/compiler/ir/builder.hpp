#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/function.hpp"

namespace offload::compiler {

/// A value that the function has, or a constant, which always equals this one.
std::optional<ValueId> fold(Function& function, const Value& value);

/// Adds instructions before a block's terminator, unless they fold.
class Builder {
 public:
  Builder(Function& function, BlockId block) : function_(function), block_(block) {}

  ValueId emit(Value value);
  /// For an operation whose result has the type of its first operand.
  ValueId apply(Op op, std::vector<ValueId> operands);
  ValueId int_of(Op op, std::vector<ValueId> operands);
  ValueId number(std::int64_t value) { return function_.constant(Type::kInt, value); }

 private:
  Function& function_;
  BlockId block_;
};

}  // namespace offload::compiler
