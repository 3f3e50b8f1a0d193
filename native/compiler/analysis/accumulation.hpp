#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/loops.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// A store of `old op term`, or of a term that is greater or less than `old`, where nothing else
/// uses either the old value or the new.
struct Accumulation {
  ValueId load;
  ValueId store;
  Op op;
  ValueId term;
  /// For a subtraction, which counts as an addition.
  bool negates = false;
  /// The test that leads to the store, if that is what makes it a minimum or a maximum.
  ValueId test = kNone;
};

class Accumulations : Immovable {
 public:
  Accumulations(const Kernel& kernel, const Function& function);

  /// `code` is that of one critical section, in order, and has the store.
  [[nodiscard]] std::optional<Accumulation> at(ValueId store,
                                               const std::vector<ValueId>& code) const;

 private:
  /// What lies on any path from an instruction to one that it dominates.
  [[nodiscard]] std::vector<ValueId> between(ValueId first, ValueId last) const;
  [[nodiscard]] bool are_equal(ValueId one, ValueId other) const;
  [[nodiscard]] bool loads_place_of(ValueId load, const Value& store) const;
  [[nodiscard]] std::optional<Accumulation> by_operation(ValueId store) const;
  [[nodiscard]] std::optional<Accumulation> by_test(ValueId store) const;

  const Kernel& kernel_;
  const Function& function_;
  const Loops loops_;
  std::vector<int> uses_;
};

}  // namespace offload::compiler
