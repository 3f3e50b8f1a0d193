#include <algorithm>
#include <cstdlib>
#include <map>

#include "compiler/analysis/ownership.hpp"
#include "compiler/passes/lane_loops.hpp"
#include "compiler/passes/passes.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

// A body with more is not copied for iterations that overlap.
constexpr std::size_t kMostAccessesToCopy = 32;

class Spreading : Immovable {
 public:
  /// Throws Obstacle.
  Spreading(Kernel& kernel, Function& function)
      : kernel_(kernel),
        function_(function),
        affine_(function),
        loops_(affine_.loops()),
        ownership_(find_ownership(kernel, affine_)) {}

  /// Throws Obstacle, and then has changed only the function.
  void run() {
    const InnerLoop facts = describe_deepest();
    const std::optional<Kept> kept = facts.repeats_loops ? std::nullopt : choose_kept();
    std::vector<Value> terminators;
    terminators.reserve(ownership_.loops.size());
    for (const auto& [header, spread] : ownership_.loops) {
      terminators.push_back(prepare(spread, kept.has_value()));
    }
    if (kept) keep_in_registers();
    set_lanes_apart();
    for (const Loop* loop : loops_.inner_first()) {
      if (ownership_.loops.contains(loop->header) || affine_.always_ends(*loop)) continue;
      Builder(function_, loop->latch).emit({Op::kHeedOtherLanes});
    }
    Replacements replacements;
    auto terminator = terminators.begin();
    for (const auto& [header, spread] : ownership_.loops) {
      run_in_lanes(function_, loops_, *spread.loop, affine_.iterations(*spread.loop)->counted,
                   std::move(*terminator++), replacements);
    }
    replacements.apply(function_);
    kernel_.kept = kept;
    kernel_.program.inner_loop = facts;
  }

 private:
  [[nodiscard]] const Loop* loop_of(ValueId id) const { return loops_.around(function_[id].block); }

  /// Every lane runs the code outside the loops, but one update is enough. Inside them, lanes must
  /// not draw the same numbers.
  void set_lanes_apart() {
    for (const BlockId block : loops_.dominators().order()) {
      const bool is_spread = ownership_.round(loops_.around(block)) != nullptr;
      for (const ValueId id : std::exchange(function_.blocks[block].code, {})) {
        Value& value = function_[id];
        if (value.op == Op::kRandom && is_spread) value.immediate = 1;
        if (is_update(value.op) && !is_spread)
          value.predicate = function_.append(
              block, {.op = Op::kIsLeader, .type = Type::kInt, .site = value.site});
        function_.blocks[block].code.push_back(id);
      }
    }
  }

  /// The deepest loop should do most of the work.
  [[nodiscard]] InnerLoop describe_deepest() const {
    const ValueId deepest =
        std::ranges::max(ownership_.accesses.empty() ? ownership_.updates : ownership_.accesses, {},
                         [&](ValueId id) { return depth_of(loop_of(id)); });
    const Ownership::SpreadLoop& spread = *ownership_.round(loop_of(deepest));
    InnerLoop facts = describe(kernel_, affine_, *spread.loop);
    facts.repeats_loops = repeats_loops(
        kernel_, affine_, [&](const Loop& loop) { return ownership_.loops.contains(loop.header); });
    for (const Polynomial& stride : spread.strides) {
      facts.stride = std::max(facts.stride, std::abs(stride.constant().value_or(1)));
    }
    return facts;
  }

  /// If an iteration meets the same array element again and again, a lane can run the code anew
  /// for each of its iterations, with that element in a register.
  [[nodiscard]] std::optional<Kept> choose_kept() const {
    if (ownership_.accesses.empty()) return std::nullopt;
    const Value& first = function_[ownership_.accesses.front()];
    const auto is_the_same = [&](ValueId id) {
      const Value& access = function_[id];
      const Polynomial& array = affine_.of(access.operands[0]);
      return array == affine_.of(first.operands[0]) &&
             affine_.varies_in(array, access.block) == nullptr &&
             ownership_.round(loop_of(id))->shift == Polynomial() &&
             std::ranges::all_of(
                 kernel_.nodes(access.op == Op::kLoad ? access.reads : access.writes),
                 &Node::is_shared);
    };
    const auto writes_again = [&](ValueId id) {
      return function_[id].op == Op::kStore && depth_of(loop_of(id)) > 1;
    };
    // That reorders a lane's iterations, so an endless one could come before the one that throws.
    const auto may_be_endless = [&](const Loop* loop) {
      return ownership_.round(loop->outer) != nullptr && !affine_.always_ends(*loop);
    };
    const Ownership::Part& part = ownership_.parts.begin()->second;
    if (ownership_.parts.size() > 1 || part.least != part.most || ownership_.variable_stride ||
        !std::ranges::all_of(ownership_.accesses, is_the_same) ||
        std::ranges::none_of(ownership_.accesses, writes_again) ||
        std::ranges::any_of(loops_.inner_first(), may_be_endless)) {
      return std::nullopt;
    }
    return Kept{first.stored, has_small_bodies() ? kIterationsAtOnce : 1};
  }

  [[nodiscard]] bool has_small_bodies() const {
    std::size_t accesses = 0;
    for (const auto& [header, spread] : ownership_.loops) {
      if (has_inner_loops(loops_, *spread.loop)) return false;
      for (const BlockId block : spread.loop->blocks) {
        for (const ValueId id : function_.blocks[block].code) {
          accesses += function_[id].stored == Type::kVoid ? 0U : 1U;
        }
      }
    }
    return accesses <= kMostAccessesToCopy;
  }

  void keep_in_registers() {
    NodeSet arrays;
    Memory memory = Memory::kUnknown;
    for (const ValueId id : ownership_.accesses) {
      Value& access = function_[id];
      access.op = access.op == Op::kLoad ? Op::kKeptLoad : Op::kKeptStore;
      if (access.op == Op::kKeptLoad) continue;
      arrays.insert(*access.writes.nodes);
      const bool agrees = memory == Memory::kUnknown || memory == access.writes.memory;
      memory = agrees ? access.writes.memory : Memory::kEither;
    }
    for (const BlockId block : loops_.dominators().order()) {
      const Op last = function_.terminator(block).op;
      if (last != Op::kReturn && last != Op::kDrop) continue;
      Builder(function_, block)
          .emit({.op = Op::kPutBack, .writes = {kernel_.graph.intern(arrays), memory}});
    }
  }

  /// Adds to the preheader what the loop's new terminator needs, and returns that.
  Value prepare(const Ownership::SpreadLoop& spread, bool kept) {
    const Loop& loop = *spread.loop;
    Builder before(function_, loop.preheader);
    const ValueId trips = emit_trip_count(function_, loop, affine_.iterations(loop)->counted);
    const ValueId shift = emit(spread.shift, loop);
    for (const Polynomial& stride : spread.strides) {
      // Lanes are a power of two, so with such a stride they agree even if an index wraps.
      if (std::abs(stride.constant().value_or(0)) == 1) continue;
      const ValueId fits = before.int_of(Op::kStrideFits, {trips, shift, emit(stride, loop)});
      before.emit({Op::kGuard, Type::kVoid, {fits}, java::kLoopWraps});
    }
    if (kept) return {Op::kSpreadKept, Type::kVoid, {trips}};
    const ValueId apart = emit(ownership_.variable_stride.value_or(Polynomial(1)), loop);
    return {Op::kSpread, Type::kVoid, {trips, shift, apart}};
  }

  ValueId emit(const Polynomial& value, const Loop& loop) {
    Builder before(function_, loop.preheader);
    ValueId sum = before.number(0);
    for (const auto& [factors, coefficient] : value.terms()) {
      ValueId term = before.number(coefficient);
      for (const AtomId atom : factors) term = before.apply(Op::kMul, {term, value_of(atom, loop)});
      sum = before.apply(Op::kAdd, {sum, term});
    }
    return sum;
  }

  /// One that is known before the loop.
  ValueId value_of(AtomId id, const Loop& loop) {
    const Atom& atom = affine_.atom(id);
    const Dominators& dominators = loops_.dominators();
    if (atom.values.empty() && dominators.dominates(atom.loop->header, loop.preheader) &&
        !ownership_.loops.contains(atom.loop->header)) {
      return iteration_of(*atom.loop);
    }
    for (const ValueId value : atom.values) {
      if (dominators.dominates(function_[value].block, loop.preheader)) return value;
    }
    throw Obstacle(kIterationsMeet);
  }

  ValueId iteration_of(const Loop& loop) {
    const auto [entry, added] = counters_.try_emplace(&loop);
    if (!added) return entry->second;
    Builder latch(function_, loop.latch);
    const ValueId counter = entry->second = function_.add_parameter(loop.header, Type::kInt);
    function_.blocks[loop.preheader].edges[0].arguments.push_back(latch.number(0));
    function_.blocks[loop.latch].edges[0].arguments.push_back(
        latch.apply(Op::kAdd, {counter, latch.number(1)}));
    return counter;
  }

  Kernel& kernel_;
  Function& function_;
  const Affine affine_;
  const Loops& loops_;
  const Ownership ownership_;
  std::map<const Loop*, ValueId> counters_;
};

/// The place of the first loop that writes to an array of the caller's.
std::optional<std::string> first_writing_loop(const Kernel& kernel) {
  const Loops loops(kernel.run);
  for (const ValueId id : kernel.run.instructions()) {
    const Value& value = kernel.run[id];
    const Loop* loop = loops.around(value.block);
    if (loop != nullptr && kernel.writes_shared_memory(value)) {
      return kernel.sites[kernel.run.terminator(loop->header).site].place();
    }
  }
  return std::nullopt;
}

}  // namespace

void spread_loops(Kernel& kernel) {
  const std::optional<std::string> place = first_writing_loop(kernel);
  if (!place) return;
  if (!kernel.may_have_lanes()) {
    kernel.program.inner_loop = {*place, "the call gives or stores objects, or searches"};
    return;
  }
  Function copy = kernel.run;
  try {
    Spreading(kernel, copy).run();
  } catch (const Obstacle& obstacle) {
    kernel.program.inner_loop = {*place, obstacle.what()};
    return;
  }
  simplify(kernel.run_in_lanes.emplace(std::move(copy)), kernel);
}

}  // namespace offload::compiler
