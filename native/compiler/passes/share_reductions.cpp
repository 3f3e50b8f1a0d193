// The lanes of an element that fill a warp are a team. They run the code in step, and so have the
// same value of everything outside the loops that they share.
#include <algorithm>
#include <map>
#include <utility>

#include "compiler/analysis/reduction.hpp"
#include "compiler/passes/lane_loops.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

// Each costs every lane a load and an addition for every iteration.
constexpr std::size_t kMostReductions = 8;
// A larger body is not copied for iterations that overlap.
constexpr std::size_t kMostInstructionsToCopy = 40;
// A second copy of a larger function would take NVRTC longer than it is likely to save.
constexpr std::size_t kMostInstructionsToShare = 3000;

struct SharedLoop {
  const Loop* loop;
  std::vector<Reduction> reductions;
};

class Sharing : Immovable {
 public:
  Sharing(Kernel& kernel, Function& function)
      : kernel_(kernel),
        function_(function),
        affine_(function),
        loops_(affine_.loops()),
        in_lanes_(function.blocks.size()) {}

  /// Returns whether it shared any loop.
  bool run() {
    if (!loops_.is_reducible()) return false;
    for (const Loop* loop : loops_.inner_first()) {
      if (runs_in_lanes(function_.terminator(loop->header).op)) mark(*loop);
    }
    for (const Loop* loop : loops_.inner_first()) consider(*loop);
    if (shared_.empty() || !std::ranges::all_of(function_.instructions(), [&](ValueId id) {
          return leader_can_do(function_[id]);
        })) {
      return false;
    }
    describe_deepest();
    Replacements replacements;
    leave_shared_memory_to_leader();
    for (const SharedLoop& shared : shared_) share(shared, replacements);
    replacements.apply(function_);
    return true;
  }

 private:
  void mark(const Loop& loop) {
    for (const BlockId block : loop.blocks) in_lanes_[block] = true;
  }

  void consider(const Loop& loop) {
    const Block& header = function_.blocks[loop.header];
    if (affine_.iterations(loop) == nullptr || affine_.is_short(loop) || loop.exits_early ||
        header.code.size() > 2 || header.parameters.size() > 4 * kMostReductions ||
        !body_stands_alone(loop)) {
      return;
    }
    SharedLoop shared{&loop, {}};
    for (const ValueId id : header.parameters) {
      if (affine_.is_local_induction(loop, id)) continue;
      if (as_induction(function_, loops_, loop, id)) return;
      std::optional<Reduction> reduction = as_reduction(function_, loops_, loop, id);
      if (!reduction) return;
      shared.reductions.push_back(*std::move(reduction));
    }
    if (shared.reductions.empty() || shared.reductions.size() > kMostReductions) return;
    mark(loop);
    shared_.push_back(std::move(shared));
  }

  /// Whether an iteration always ends, is the same in any lane, and writes only to objects that it
  /// made.
  [[nodiscard]] bool body_stands_alone(const Loop& loop) const {
    NodeSet made;
    NodeSet written;
    for (const BlockId block : loop.blocks) {
      const Loop& inner = *loops_.around(block);
      if (in_lanes_[block] || (&inner != &loop && !affine_.always_ends(inner))) return false;
      for (const ValueId id : function_.blocks[block].code) {
        const Value& value = function_[id];
        if (value.op == Op::kEnter || value.op == Op::kRecurse || value.op == Op::kRandom)
          return false;
        if (value.op == Op::kNewObject || value.op == Op::kNewArray) made.insert(value.number());
        if (value.writes.nodes != nullptr) written.insert(*value.writes.nodes);
      }
    }
    return !made.insert(written);
  }

  [[nodiscard]] bool reads_changing_memory(const Value& value) const {
    return value.reads.memory != Memory::kConstant && value.stored != Type::kReference &&
           std::ranges::any_of(kernel_.nodes(value.reads), &Node::is_shared);
  }

  /// Each lane has its own temporary objects, so all must write those, and with the same values.
  [[nodiscard]] bool leader_can_do(const Value& value) const {
    if (in_lanes_[value.block] || value.writes.nodes == nullptr) return true;
    return std::ranges::all_of(kernel_.nodes(value.writes), &Node::is_shared) ||
           (!kernel_.writes_shared_memory(value) && !reads_changing_memory(value));
  }

  /// Even if other elements race with this one, its lanes then never disagree.
  void leave_shared_memory_to_leader() {
    for (const BlockId block : loops_.dominators().order()) {
      if (in_lanes_[block]) continue;
      std::vector<ValueId>& code = function_.blocks[block].code;
      for (const ValueId id : std::exchange(code, {})) {
        Value& value = function_[id];
        if (kernel_.writes_shared_memory(value)) {
          value.predicate = function_.append(
              block, {.op = Op::kIsLeader, .type = Type::kInt, .site = value.site});
        } else if (reads_changing_memory(value)) {
          const ValueId own = function_.append(block, value);
          value = {Op::kBroadcast, value.type, {own}};
          value.site = function_[own].site;
          value.block = block;
        }
        code.push_back(id);
      }
    }
  }

  void describe_deepest() {
    const SharedLoop& deepest = *std::ranges::max_element(
        shared_, {}, [](const SharedLoop& shared) { return shared.loop->depth; });
    InnerLoop& facts = kernel_.program.reduction.emplace(describe(kernel_, affine_, *deepest.loop));
    for (const Reduction& reduction : deepest.reductions) {
      facts.term_bytes += width(function_[reduction.variable].type);
    }
    facts.repeats_loops =
        repeats_loops(kernel_, affine_, [&](const Loop& loop) { return in_lanes_[loop.header]; });
  }

  void share(const SharedLoop& shared, Replacements& replacements) {
    const Loop& loop = *shared.loop;
    const CountedLoop& counted = affine_.iterations(loop)->counted;
    Value terminator{Op::kShare, Type::kVoid, {emit_trip_count(function_, loop, counted)}};
    terminator.immediate = is_small(loop) ? kIterationsAtOnce : 1;

    const BlockId after = function_.add_block();
    Edge& exit = *std::ranges::find(function_.blocks[loop.header].edges, counted.exit, &Edge::to);
    function_.end_with_jump(after, std::exchange(exit, {after}),
                            function_.terminator(loop.header).site);
    for (const Reduction& reduction : shared.reductions) {
      const Type type = function_[reduction.variable].type;
      const ValueId accumulator = Builder(function_, loop.preheader)
                                      .emit({Op::kAccumulator,
                                             type,
                                             {incoming(function_, loop, reduction.variable).first},
                                             static_cast<std::int64_t>(reduction.op)});
      terminator.operands.push_back(accumulator);
      offer_terms(loop, reduction, accumulator, replacements);
      replacements.add(reduction.variable,
                       Builder(function_, after).emit({Op::kTotal, type, {accumulator}}));
    }
    run_in_lanes(function_, loops_, loop, counted, std::move(terminator), replacements);
  }

  [[nodiscard]] bool is_small(const Loop& loop) const {
    std::size_t instructions = 0;
    for (const BlockId block : loop.blocks) instructions += function_.blocks[block].code.size();
    return instructions <= kMostInstructionsToCopy && !has_inner_loops(loops_, loop);
  }

  /// A term takes the way of its update to the latch, and beside it goes whether there is one.
  void offer_terms(const Loop& loop, const Reduction& reduction, ValueId accumulator,
                   Replacements& replacements) {
    Builder latch(function_, loop.latch);
    std::map<ValueId, ValueId> has_term{{reduction.variable, latch.number(0)}};
    for (const ValueId id : reduction.updates) {
      const std::vector<ValueId>& sides = function_[id].operands;
      replacements.add(id, sides[sides[0] == reduction.variable ? 1 : 0]);
      has_term[id] = latch.number(1);
    }
    for (const ValueId id : reduction.merges) {
      has_term[id] = function_.add_parameter(function_[id].block, Type::kInt);
    }
    for (const ValueId id : reduction.merges) {
      for (Edge* edge : edges_to(function_, loops_.dominators(), function_[id].block)) {
        ValueId& argument = edge->arguments[function_.position_of(id)];
        const ValueId flag = has_term.at(argument);
        if (argument == reduction.variable) argument = function_.constant(function_[id].type, 0);
        edge->arguments.push_back(flag);
      }
    }
    const ValueId term = incoming(function_, loop, reduction.variable).next;
    latch.emit({.op = Op::kOffer,
                .operands = {accumulator, term},
                .predicate = reduction.merges.empty() ? kNone : has_term.at(term)});
  }

  Kernel& kernel_;
  Function& function_;
  const Affine affine_;
  const Loops& loops_;
  /// For each block, whether it lies in a loop whose iterations the lanes share out.
  std::vector<bool> in_lanes_;
  std::vector<SharedLoop> shared_;
};

}  // namespace

void share_reductions(Kernel& kernel) {
  if (!kernel.may_have_lanes()) return;
  // Lanes that keep elements in registers run the code more or less often, and so not in step.
  if (kernel.kept || kernel.run.instructions().size() > kMostInstructionsToShare) return;
  Function copy = kernel.run_in_lanes.value_or(kernel.run);
  if (Sharing(kernel, copy).run()) simplify(kernel.run_in_lanes.emplace(std::move(copy)), kernel);
}

}  // namespace offload::compiler
