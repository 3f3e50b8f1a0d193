// Induction variables, and the loops that they count. Loops must be canonical.
#pragma once

#include <optional>

#include "compiler/analysis/loops.hpp"
#include "compiler/ir/builder.hpp"

namespace offload::compiler {

/// An int or a long that is `start + step * n` in iteration `n`. Both come from outside the loop.
struct Induction {
  ValueId value;
  ValueId start;
  ValueId step;
};

/// A loop whose header tests an induction variable against a bound from outside.
struct CountedLoop {
  Induction counter;
  ValueId bound;
  bool descends;
  /// The bound itself has an iteration.
  bool inclusive;
  BlockId body;
  BlockId exit;
  /// Some bound or step lets the counter run past the end of its type.
  bool can_wrap;
};

/// What the two edges into a loop's header pass to one of its parameters.
struct Incoming {
  ValueId first;
  ValueId next;
};
Incoming incoming(const Function& function, const Loop& loop, ValueId parameter);

std::optional<Induction> as_induction(const Function& function, const Loops& loops,
                                      const Loop& loop, ValueId value);
/// A loop that runs in lanes is counted by its kIteration.
std::optional<CountedLoop> as_counted(const Function& function, const Loops& loops,
                                      const Loop& loop, Type counter_type = Type::kInt);

/// Adds to the preheader how often the body runs, unless the loop exits early.
ValueId emit_trip_count(Function& function, const Loop& loop, const CountedLoop& counted);
/// The variable's value in an iteration.
ValueId emit_value_in(Builder& builder, const Function& function, const Induction& variable,
                      ValueId iteration);

}  // namespace offload::compiler
