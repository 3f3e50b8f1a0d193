// What can be said of a function's loops without knowing any values.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "compiler/ir.hpp"

namespace offload::compiler {

/// Names a local, a temporary or the like, within one function.
struct VariableId {
  explicit VariableId(const Operand& operand)
      : kind(operand.kind), type(operand.type), number(operand.number) {}

  Operand::Kind kind;
  Type type;
  std::int64_t number;

  auto operator<=>(const VariableId&) const = default;
};

/// A loop whose head tests an int against a bound, and whose every turn adds a constant to it.
struct Counting {
  Operand counter;
  Operand bound;
  /// Towards the bound.
  std::int64_t step;
  /// The bound itself has a turn.
  bool inclusive;
  BlockId body;
  BlockId exit;

  /// Whether some bound lets the counter run past the end of the ints.
  [[nodiscard]] bool can_wrap() const { return inclusive || (step != 1 && step != -1); }
};

/// The blocks from `head` to `tail`. They are entered only at the head.
struct LoopShape {
  BlockId head = 0;
  BlockId tail = 0;
  std::set<VariableId> assigned{};
  std::optional<Counting> counting{};
  /// There is a way out beside the head's test and the traps.
  bool leaves_early = false;
  /// What one turn leaves in a variable is read by another or after the loop, beside the counter's
  /// way from turn to turn. Or the head sets a variable before its test.
  bool carries = false;

  [[nodiscard]] bool contains(BlockId block) const { return block >= head && block <= tail; }
};

/// By their heads. Nothing if a jump leads into the middle of one, as javac's never do.
std::optional<std::map<BlockId, LoopShape>> loop_shapes(const Function& function);

}  // namespace offload::compiler
