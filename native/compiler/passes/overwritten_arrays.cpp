#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compiler/analysis/sections.hpp"
#include "compiler/passes/passes.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

/// Finds, for a load, the store with which the same element of the call has written its value.
class OwnStores : Immovable {
 public:
  struct Proof {
    /// A loop of stores that is as long as the load's only if its distance has not wrapped.
    const Loop* sweep = nullptr;
  };

  explicit OwnStores(const Affine& affine)
      : affine_(affine), function_(affine.function()), sections_(affine) {
    for (const ValueId id : function_.instructions()) {
      const Value& store = function_[id];
      if (store.op != Op::kStore) continue;
      by_element_.emplace(element_of(store), id);
      const Loop* loop = affine.loops().around(store.block);
      if (const auto section = section_of(store, loop)) by_section_.emplace(*section, id);
    }
  }

  [[nodiscard]] std::optional<Proof> cover(ValueId id) const {
    const Value& load = function_[id];
    if (load.op != Op::kLoad) return std::nullopt;
    for (auto [entry, end] = by_element_.equal_range(element_of(load)); entry != end; ++entry) {
      if (sections_.stores_loaded_index(entry->second, id)) return Proof{};
    }
    const Loop* loop = affine_.varies_in(affine_.of(load.operands[1]), load.block);
    const auto section = section_of(load, loop);
    if (!section) return std::nullopt;
    for (auto [entry, end] = by_section_.equal_range(*section); entry != end; ++entry) {
      const Value& store = function_[entry->second];
      if (!sections_.sweeps_before(store, load.block)) continue;
      const Loop* sweep = affine_.loops().around(store.block);
      // With one bound and one distance, two loops have the same iterations.
      if (bound_of(*sweep) == bound_of(*loop)) return Proof{};
      if (stays_within_distance(load, *loop)) return Proof{sweep};
    }
    return std::nullopt;
  }

 private:
  // Each starts with the array.
  using Element = std::pair<Polynomial, Polynomial>;
  using Elements = std::tuple<Polynomial, Polynomial, Polynomial>;

  [[nodiscard]] Element element_of(const Value& access) const {
    return {affine_.of(access.operands[0]), affine_.of(access.operands[1])};
  }

  [[nodiscard]] std::optional<Elements> section_of(const Value& access, const Loop* loop) const {
    if (loop == nullptr) return std::nullopt;
    const Polynomial& array = affine_.of(access.operands[0]);
    const std::optional<Section> section = sections_.swept_by(access, *loop);
    if (!section || affine_.iterations(*loop)->counted.inclusive ||
        lies_in(affine_.varies_in(array, access.block), *loop)) {
      return std::nullopt;
    }
    return Elements{array, section->first, section->count};
  }

  [[nodiscard]] const Polynomial& bound_of(const Loop& loop) const {
    return affine_.of(affine_.iterations(loop)->counted.bound);
  }

  /// A loop can outrun its distance only from a negative start, and then by 2^32 iterations. If
  /// each loads the next element, it traps soon enough.
  [[nodiscard]] bool stays_within_distance(const Value& load, const Loop& loop) const {
    const ValueId start = affine_.iterations(loop)->counted.counter.start;
    return function_.constant_of(start).value_or(-1) >= 0 ||
           (!has_inner_loops(affine_.loops(), loop) && sections_.runs_in_every_iteration(load));
  }

  const Affine& affine_;
  const Function& function_;
  const Sections sections_;
  std::multimap<Element, ValueId> by_element_;
  std::multimap<Elements, ValueId> by_section_;
};

void guard_distance(Kernel& kernel, const Loop& loop, const CountedLoop& counted) {
  if (kernel.run.constant_of(counted.counter.start) == 0) return;
  const ValueId trips = emit_trip_count(kernel.run, loop, counted);
  Builder before(kernel.run, loop.preheader);
  const ValueId distance = before.apply(Op::kSub, {counted.bound, counted.counter.start});
  const ValueId expected = before.apply(Op::kGreatest, {distance, before.number(0)});
  before.emit(
      {Op::kGuard, Type::kVoid, {before.int_of(Op::kEqual, {trips, expected})}, java::kLoopWraps});
  kernel.program.traps_where_java_throws = false;
}

/// The primitive arrays on the heap that are written, and read only by `run`.
NodeSet candidates_in(Kernel& kernel) {
  NodeSet read_elsewhere;
  for (const Function* function : kernel.functions()) {
    if (function == &kernel.run) continue;
    for (const ValueId id : function->instructions()) {
      for (const Node* node : kernel.nodes((*function)[id].reads)) read_elsewhere.insert(node->id);
    }
  }
  NodeSet candidates;
  for (const Node& node : kernel.graph.nodes()) {
    if (node.elements.read && node.elements.written && node.is_tracked() && !node.elements.update &&
        node.element_type != Type::kReference && !read_elsewhere.contains(node.id)) {
      candidates.insert(node.id);
    }
  }
  return candidates;
}

}  // namespace

void find_overwritten_arrays(Kernel& kernel) {
  const std::vector<Node*> candidates = kernel.graph.nodes_in(candidates_in(kernel));
  if (candidates.empty()) return;
  const Affine affine(kernel.run);
  if (!affine.loops().is_reducible()) return;
  const OwnStores stores(affine);

  // The headers of the loops that each array relies on.
  std::map<Node*, std::set<BlockId>> overwritten;
  for (Node* node : candidates) overwritten[node];
  for (const ValueId id : kernel.run.instructions()) {
    for (Node* node : kernel.nodes(kernel.run[id].reads)) {
      if (!overwritten.contains(node)) continue;
      const auto proof = stores.cover(id);
      if (!proof) {
        overwritten.erase(node);
      } else if (proof->sweep != nullptr) {
        overwritten[node].insert(proof->sweep->header);
      }
    }
  }
  std::set<BlockId> headers;
  for (auto& [node, sweeps] : overwritten) {
    node->overwritten = true;
    headers.merge(sweeps);
  }
  for (const BlockId header : headers) {
    const Loop& loop = *affine.loops().around(header);
    guard_distance(kernel, loop, affine.iterations(loop)->counted);
  }
}

}  // namespace offload::compiler
