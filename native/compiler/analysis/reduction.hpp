#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/loops.hpp"

namespace offload::compiler {

/// A variable that an iteration either leaves alone or replaces by `op(variable, term)`, and that
/// the loop uses for nothing else.
struct Reduction {
  /// A parameter of the header.
  ValueId variable;
  Op op = Op::kAdd;
  /// The instructions that apply the operation.
  std::vector<ValueId> updates{};
  /// The parameters in which the variable and its updates meet on their way to the latch.
  std::vector<ValueId> merges{};
};

std::optional<Reduction> as_reduction(const Function& function, const Loops& loops,
                                      const Loop& loop, ValueId variable);

}  // namespace offload::compiler
