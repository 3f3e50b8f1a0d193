// Every int of a function as a polynomial. Equal polynomials mean equal values, as long as no loop
// that they vary in has gone on to another iteration.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "compiler/analysis/induction.hpp"
#include "compiler/analysis/polynomial.hpp"

namespace offload::compiler {

struct Atom {
  /// The values that are this atom. There are none for the number of an iteration.
  std::vector<ValueId> values;
  /// The innermost loop from one of whose iterations to the next it may change, or null.
  const Loop* loop;
};

/// The iterations of a counted loop.
struct Iterations {
  CountedLoop counted;
  /// The number of the present one, from 0.
  AtomId number;
  /// From the start to the bound, in the direction of the step, with a bound that has an iteration.
  Polynomial distance;
  std::optional<std::int64_t> most;
};

/// Some index from `first + least` to `first + most`.
struct IndexRange {
  Polynomial first;
  std::int64_t least = 0;
  std::int64_t most = 0;
};

/// A loop that is known to be shorter, as over a pixel's channels, is not worth several threads.
inline constexpr std::int64_t kShortLoop = 16;

class Affine : Immovable {
 public:
  /// The function's kElement, if that is an int.
  static constexpr AtomId kElement = 0;

  explicit Affine(const Function& function);

  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] const Loops& loops() const { return loops_; }
  /// A value that is not an int is one atom.
  [[nodiscard]] const Polynomial& of(ValueId value) const { return polynomials_[value]; }
  [[nodiscard]] const Atom& atom(AtomId id) const { return atoms_[id]; }
  /// Null unless the loop is counted, and runs in one thread.
  [[nodiscard]] const Iterations* iterations(const Loop& loop) const;
  [[nodiscard]] bool is_short(const Loop& loop) const;
  [[nodiscard]] bool always_ends(const Loop& loop) const;
  /// Whether a header's parameter is an induction variable that is not used after its loop, so
  /// that lanes can work it out from the iteration.
  [[nodiscard]] bool is_local_induction(const Loop& loop, ValueId parameter) const;

  /// The innermost loop round the block in which the value may change, or null.
  [[nodiscard]] const Loop* varies_in(const Polynomial& value, BlockId block) const;
  /// Takes out the iterations of the loops round the block that have fewer than `limit`.
  [[nodiscard]] IndexRange over_short_loops(const Polynomial& index, BlockId block,
                                            std::int64_t limit) const;

 private:
  void describe_parameters(BlockId block);
  void note_later_uses(BlockId block);
  Polynomial describe(ValueId id);
  Polynomial opaque(ValueId id);

  const Function& function_;
  const Loops loops_;
  std::vector<Polynomial> polynomials_;
  std::vector<Atom> atoms_;
  std::map<const Loop*, Iterations> iterations_;
  std::set<ValueId> used_after_loop_;
  using Computation =
      std::tuple<Op, Type, Type, std::int64_t, const Loop*, std::vector<Polynomial>>;
  std::map<Computation, AtomId> numbered_;
};

}  // namespace offload::compiler
