#include "compiler/analysis/scratch.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "compiler/analysis/sections.hpp"

namespace offload::compiler {
namespace {

bool is_at_least(const Polynomial& a, const Polynomial& b) {
  // A small difference, so that neither side can have wrapped while the other is an index.
  const std::optional<std::int64_t> more = (a - b).constant();
  return more && *more >= 0 && *more < kShortLoop;
}

/// Judges the reads of one allocation's objects.
class Coverage : Immovable {
 public:
  Coverage(const Sections& sections, ValueId allocation, const std::vector<ValueId>& writes)
      : sections_(sections),
        affine_(sections.affine()),
        function_(affine_.function()),
        loops_(affine_.loops()),
        allocation_(allocation),
        writes_(writes) {}

  /// Whether an iteration of `loop` has written all that the instruction reads.
  [[nodiscard]] bool covers(ValueId id, const Loop& loop) const {
    const Value& read = function_[id];
    std::set<std::int64_t> constant_indices;
    for (const ValueId write_id : writes_) {
      const Value& write = function_[write_id];
      if (!loops_.contains(loop, write.block) || written_object(write) != allocation_) continue;
      if (sections_.stores_loaded_index(write_id, id)) return true;
      if (sections_.comes_before(write_id, id)) {
        if (write.op == Op::kPutField && write.field == read.field) return true;
        if (write.op == Op::kStore) {
          constant_indices.insert(affine_.of(write.operands[1]).constant().value_or(-1));
        }
      }
      const std::optional<Section> section = written_before(write_id, id, loop);
      if (section && (is_whole(*section) || holds(*section, read))) return true;
    }
    std::int64_t count = 0;
    while (constant_indices.contains(count)) ++count;
    return is_whole({{}, Polynomial(count)});
  }

 private:
  static ValueId written_object(const Value& write) {
    return write.operands[write.op == Op::kCopyRange ? 2 : 0];
  }

  [[nodiscard]] std::optional<Section> swept_by(const Value& access, const Loop& loop) const {
    const std::optional<Section> section = sections_.swept_by(access, loop);
    return section && starts_low(affine_.iterations(loop)->counted) ? section : std::nullopt;
  }

  /// Then the loop's distance is its trip count unless the bound is far below zero.
  [[nodiscard]] bool starts_low(const CountedLoop& counted) const {
    const std::int64_t start = function_.constant_of(counted.counter.start).value_or(-1);
    return start >= 0 && start < kShortLoop;
  }

  /// Only of a loop that always runs all of a few iterations, whose number is a constant.
  [[nodiscard]] std::optional<std::int64_t> fixed_trip_count(const Loop& loop) const {
    if (!affine_.is_short(loop) || loop.exits_early) return std::nullopt;
    const Iterations& iterations = *affine_.iterations(loop);
    const Induction& counter = iterations.counted.counter;
    const bool cannot_wrap =
        std::abs(function_.constant_of(counter.start).value_or(kShortLoop)) < kShortLoop &&
        function_.constant_of(counter.step) == 1;
    return cannot_wrap ? iterations.most : std::nullopt;
  }

  /// For a store in such loops that end before the read, as over the lines and columns of a window.
  [[nodiscard]] std::optional<Section> swept_by_nest(const Value& store, BlockId read_block) const {
    const Dominators& dominators = loops_.dominators();
    Polynomial first = affine_.of(store.operands[1]);
    std::multimap<std::int64_t, std::int64_t> trips_by_stride;
    BlockId inner = store.block;
    for (const Loop* loop = loops_.around(inner); !loops_.contains(*loop, read_block);
         loop = loop->outer) {
      const std::optional<std::int64_t> trips = fixed_trip_count(*loop);
      if (!trips || inner == loop->header || !dominators.dominates(inner, loop->latch)) {
        return std::nullopt;
      }
      const AtomId number = affine_.iterations(*loop)->number;
      const std::int64_t stride = first.coefficient({number});
      first += Polynomial(-stride, {number});
      if (lies_in(affine_.varies_in(first, store.block), *loop)) return std::nullopt;
      trips_by_stride.emplace(stride, *trips);
      inner = loop->header;
    }
    if (trips_by_stride.empty() || !dominators.dominates(inner, read_block)) return std::nullopt;
    std::int64_t count = 1;
    for (const auto& [stride, trips] : trips_by_stride) {
      if (stride != count) return std::nullopt;
      count *= trips;
      if (!std::in_range<std::int32_t>(count)) return std::nullopt;
    }
    return Section{first, Polynomial(count)};
  }

  /// What a copy, or a whole inner loop of stores, has written by the time of the read.
  [[nodiscard]] std::optional<Section> written_before(ValueId write_id, ValueId read_id,
                                                      const Loop& spread) const {
    const Value& write = function_[write_id];
    const BlockId read_block = function_[read_id].block;
    const Loop* loop = loops_.around(write.block);
    if (write.op == Op::kCopyRange && sections_.comes_before(write_id, read_id) &&
        loops_.contains(*loop, read_block)) {
      return Section{affine_.of(write.operands[3]), affine_.of(write.operands[4])};
    }
    if (write.op != Op::kStore) return std::nullopt;
    if (std::optional<Section> window = swept_by_nest(write, read_block)) return window;
    if (loop == &spread || !sections_.sweeps_before(write, read_block)) return std::nullopt;
    return swept_by(write, *loop);
  }

  [[nodiscard]] bool is_whole(const Section& section) const {
    const Value& made = function_[allocation_];
    return made.op == Op::kNewArray && section.first == Polynomial() &&
           section.count == affine_.of(made.operands[0]);
  }

  [[nodiscard]] bool holds(const Section& written, const Value& read) const {
    std::optional<Section> wanted;
    if (read.op == Op::kLoad) {
      const Loop* loop = affine_.varies_in(affine_.of(read.operands[1]), read.block);
      if (loop != nullptr) wanted = swept_by(read, *loop);
    } else if (read.op != Op::kGetField) {
      wanted = {affine_.of(read.operands[1]), affine_.of(read.operands.back())};
    }
    // If one bound is far below zero, the other may have wrapped round. No length is.
    const Polynomial& length = affine_.of(function_[allocation_].operands[0]);
    if (wanted && wanted->bound && written.bound && *wanted->bound != *written.bound &&
        !is_at_least(length, written.count)) {
      return false;
    }
    return wanted && is_at_least(wanted->first, written.first) &&
           is_at_least(written.first + written.count, wanted->first + wanted->count);
  }

  const Sections& sections_;
  const Affine& affine_;
  const Function& function_;
  const Loops& loops_;
  const ValueId allocation_;
  const std::vector<ValueId>& writes_;
};

/// What the code does with the objects of one `new`.
struct Uses {
  ValueId allocation = kNone;
  std::vector<ValueId> reads{};
  std::vector<ValueId> writes{};
};

std::map<NodeId, Uses> uses_of_temporaries(const Kernel& kernel, const Function& function) {
  std::map<NodeId, Uses> all;
  for (const ValueId id : function.instructions()) {
    const Value& value = function[id];
    if (value.op == Op::kNewObject || value.op == Op::kNewArray) {
      for (const Node* node = &kernel.graph.nodes()[value.number()]; node != nullptr;
           node = node->next_dimension) {
        all[node->id].allocation = id;
      }
    }
    for (const Node* node : kernel.nodes(value.reads)) all[node->id].reads.push_back(id);
    for (const Node* node : kernel.nodes(value.writes)) all[node->id].writes.push_back(id);
  }
  std::erase_if(all, [](const auto& entry) { return entry.second.allocation == kNone; });
  return all;
}

}  // namespace

bool scratch_is_private(const Kernel& kernel, const Affine& affine,
                        const std::vector<const Loop*>& loops) {
  const Function& function = affine.function();
  std::vector<const Loop*> round(function.blocks.size());
  for (const Loop* loop : loops) {
    for (const BlockId block : loop->blocks) round[block] = loop;
  }
  const auto loop_of = [&](ValueId id) { return round[function[id].block]; };
  const Sections sections(affine);

  return std::ranges::all_of(uses_of_temporaries(kernel, function), [&](const auto& entry) {
    const Uses& uses = entry.second;
    const auto changes_older = [&](ValueId write) {
      return loop_of(write) != nullptr && loop_of(write) != loop_of(uses.allocation);
    };
    if (std::ranges::none_of(uses.writes, changes_older)) return true;
    const Coverage coverage(sections, uses.allocation, uses.writes);
    return std::ranges::all_of(uses.reads, [&](ValueId read) {
      return loop_of(read) != nullptr && function[read].operands[0] == uses.allocation &&
             coverage.covers(read, *loop_of(read));
    });
  });
}

}  // namespace offload::compiler
