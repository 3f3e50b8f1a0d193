// Works out every int of a pipeline's code as a polynomial, through calls, and lists the code's
// loops and accesses to memory in those terms. Equal polynomials mean equal values, as long as no
// loop that they vary in has gone on to another turn.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/layout.hpp"
#include "compiler/loop_shape.hpp"
#include "compiler/polynomial.hpp"
#include "compiler/program.hpp"

namespace offload::compiler {

/// A value that is not an int is a single atom.
using Values = std::map<VariableId, Polynomial>;

struct Loop {
  /// For a Counting whose bound does not change.
  struct Counter {
    /// The counter at the start of a turn's body.
    AtomId atom;
    Polynomial start;
    /// From the start to the bound, in the direction of the step, with a bound that has a turn.
    Polynomial distance;
    std::optional<std::int64_t> most_turns;
    /// The function's variables when the test is first made.
    Values variables;
  };

  const Function* function;
  LoopShape shape;
  /// It may lie in a caller.
  const Loop* outer;
  std::optional<Counter> counter{};
  /// Before its test, the head writes nothing and reads nothing that changes.
  bool plain_head = true;
};

/// Whether `inner`, which may be null, is `outer` or lies in it.
bool lies_in(const Loop* inner, const Loop& outer);

struct Atom {
  /// The loops from one of whose turns to the next it may change.
  std::set<const Loop*> varies_in{};
  /// Where it lies among the kernel's inputs, if it is an int there.
  std::optional<std::size_t> input{};
};

struct Access {
  /// Null for a field, and for a range of elements.
  const op::Element* element;
  std::vector<Node*> nodes;
  bool writes;
  /// The innermost, or null.
  const Loop* loop;
  Polynomial array{};
  Polynomial index{};
};

/// Some index from `first + least` to `first + most`.
struct IndexRange {
  Polynomial first;
  std::int64_t least = 0;
  std::int64_t most = 0;
};

struct IndexAnalysis {
  /// The number that an element of a range of ints starts as.
  static constexpr AtomId kElement = 0;

  std::vector<Atom> atoms{1};
  /// Each comes before those that lie in it.
  std::deque<Loop> loops;
  /// All but the reads of fields.
  std::vector<Access> accesses;
  /// The innermost loop round each `new`, or null.
  std::map<const Node*, const Loop*> allocations;
  /// Otherwise some code was left out, and nothing can be proved.
  bool complete = true;

  [[nodiscard]] std::set<const Loop*> varies_in(const Polynomial& value) const;
  /// Takes out the counters of loops that are known to have fewer turns than `limit`.
  [[nodiscard]] IndexRange over_short_loops(const Polynomial& index, std::int64_t limit) const;
};

/// `functions` has one for each stage, or null. Their source must have been written, since that
/// settles the kernel's inputs.
IndexAnalysis analyse_indices(ObjectGraph& graph, const Layout& layout, const Pipeline& pipeline,
                              const std::vector<const Function*>& functions);

}  // namespace offload::compiler
