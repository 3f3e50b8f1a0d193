// Which elements of an array an access takes, and which stores are done by the time of a read.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/affine.hpp"

namespace offload::compiler {

/// The elements from `first` on. A count that may be negative stands for none.
struct Section {
  Polynomial first;
  Polynomial count;
  /// Of the loop that takes them, if one does.
  std::optional<Polynomial> bound{};
};

class Sections : Immovable {
 public:
  explicit Sections(const Affine& affine);

  [[nodiscard]] const Affine& affine() const { return affine_; }
  /// On every path to `b`.
  [[nodiscard]] bool comes_before(ValueId a, ValueId b) const;
  /// Whether the store has just written the index that the load reads. It may be of another array.
  [[nodiscard]] bool stores_loaded_index(ValueId store, ValueId load) const;
  /// For an access that takes one element after another in a counted loop. The count is the loop's
  /// distance, which is its trip count unless that has wrapped.
  [[nodiscard]] std::optional<Section> swept_by(const Value& access, const Loop& loop) const;
  /// Whether each iteration of the loop round the access runs it, and none leaves the loop.
  [[nodiscard]] bool runs_in_every_iteration(const Value& access) const;
  /// Whether that loop has also run to its end before the block, since any outer one last began.
  [[nodiscard]] bool sweeps_before(const Value& store, BlockId block) const;

 private:
  /// A null loop is the whole function.
  [[nodiscard]] bool lies_within(BlockId block, const Loop* loop) const;

  const Affine& affine_;
  const Function& function_;
  const Loops& loops_;
  std::vector<std::size_t> positions_;
};

}  // namespace offload::compiler
