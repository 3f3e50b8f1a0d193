// Threads that each go along a row of their own share no sector, and the cache serves one sector in
// a cycle, however little of it a load takes. So a copy of the loop, ahead of it, takes several
// iterations at a time and loads their elements together. The loop itself runs the rest.
#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "compiler/analysis/induction.hpp"
#include "compiler/passes/dead_code.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/strip_mining.hpp"

namespace offload::compiler {
namespace {

constexpr int kIterationsTogether = 8;
// Beside a larger body the loads cost little, and each copy costs NVRTC time.
constexpr std::size_t kMostStatements = 32;
constexpr std::size_t kMostLoops = 3;

/// The elements of an array at an index that goes up by one.
struct Row {
  ValueId array;
  ValueId counter;
  /// What is added to the counter, or kNone.
  ValueId offset;

  auto operator<=>(const Row&) const = default;
};

bool can_be_copied(const Value& value) {
  switch (value.op) {
    case Op::kLoad:
    case Op::kClampedLoad:
    case Op::kGetField:
    case Op::kStore:
    case Op::kPutField:
    case Op::kGuard:
    case Op::kSettle:
    case Op::kJump:
    case Op::kBranch:
      return true;
    default:
      return value.effect() <= Effect::kPartial;
  }
}

class Widening {
 public:
  Widening(Kernel& kernel, const Loops& loops, const Loop& loop, const CountedLoop& counted)
      : kernel_(kernel), function_(kernel.run), loops_(loops), loop_(loop), counted_(counted) {
    // Of any other, the image may lack the elements that the loop passes over.
    for (const BlockId block : loops.always_run(loop)) {
      for (const ValueId id : function_.blocks[block].code) {
        if (const std::optional<Row> row = row_of(function_[id])) rows_.try_emplace(*row, id);
      }
    }
  }

  /// All threads read the same elements of an input, unless they have offsets.
  [[nodiscard]] bool pays() const {
    return std::ranges::any_of(std::views::keys(rows_), [&](const Row& row) {
      return function_[row.array].op != Op::kInput || row.offset != kNone;
    });
  }

  void run() {
    const BlockId header = copy_parameters(loop_.header);
    function_.blocks[loop_.preheader].edges[0].to = header;
    const BlockId loads = function_.add_block();
    Builder test(function_, header);
    const SiteId site = function_.terminator(loop_.header).site;
    const ValueId branch = function_.append(header, {.op = Op::kBranch, .site = site});
    const std::vector<ValueId> carried = function_.blocks[header].parameters;
    const BlockId rest = function_.add_block();
    function_.end_with_jump(rest, {loop_.header, carried}, site);
    function_.blocks[header].edges = {{loads}, {rest}};

    // A distance of 2^31 or more looks negative, and leaves all to the loop.
    const ValueId left =
        test.int_of(Op::kDistance, {copy_of(counted_.counter.value), counted_.bound});
    ValueId fits = test.int_of(Op::kLessOrEqual, {test.number(kIterationsTogether), left});
    for (const auto& [row, load] : rows_) {
      for (Node* array : kernel_.nodes(function_[load].reads)) array->is_loaded_wide = true;
      const ValueId index = row.offset == kNone
                                ? copy_of(row.counter)
                                : test.apply(Op::kAdd, {copy_of(row.counter), row.offset});
      const ValueId is_whole = test.emit({.op = Op::kCanLoadWide,
                                          .type = Type::kInt,
                                          .operands = {row.array, index},
                                          .immediate = kIterationsTogether,
                                          .stored = function_[load].stored});
      fits = test.apply(Op::kBitAnd, {fits, is_whole});
      for (int nth = 0; nth < kIterationsTogether; ++nth) {
        Value wide = function_[load];
        wide.op = Op::kWideLoad;
        wide.immediate = nth;
        wide.operands = {row.array, index};
        elements_[row].push_back(function_.append(loads, std::move(wide)));
      }
    }
    function_[branch].operands = {fits};

    function_.end_with_jump(loads, {header, carried}, site);
    BlockId last = loads;
    for (std::size_t nth = 0; nth < kIterationsTogether; ++nth) last = copy_iteration(last, nth);
    function_.blocks[last].edges[0].to = header;
  }

 private:
  [[nodiscard]] bool is_invariant(ValueId id) const {
    return !loops_.contains(loop_, function_[id].block);
  }

  [[nodiscard]] bool steps_by_one(ValueId id) const {
    const std::optional<Induction> variable = as_induction(function_, loops_, loop_, id);
    return variable && function_.constant_of(variable->step) == 1;
  }

  [[nodiscard]] std::optional<Row> row_of(const Value& load) const {
    if ((load.op != Op::kLoad && load.op != Op::kClampedLoad) || load.predicate != kNone ||
        load.reads.memory != Memory::kConstant || load.type != load.stored ||
        load.type == Type::kReference || !is_invariant(load.operands[0]) ||
        !std::ranges::all_of(kernel_.nodes(load.reads),
                             [&](const Node* array) { return array->element_type == load.stored; }))
      return std::nullopt;
    const ValueId index = load.operands[1];
    if (steps_by_one(index)) return Row{load.operands[0], index, kNone};
    const Value& sum = function_[index];
    if (sum.op != Op::kAdd) return std::nullopt;
    const bool counts_first = steps_by_one(sum.operands[0]);
    const Row row{load.operands[0], sum.operands[counts_first ? 0 : 1],
                  sum.operands[counts_first ? 1 : 0]};
    // Of a stencil's neighbours, only one can be aligned.
    const bool is_row =
        steps_by_one(row.counter) && is_invariant(row.offset) && !function_.constant_of(row.offset);
    return is_row ? std::optional(row) : std::nullopt;
  }

  [[nodiscard]] ValueId copy_of(ValueId id) const {
    const auto copy = copies_.find(id);
    return copy == copies_.end() ? id : copy->second;
  }

  BlockId copy_parameters(BlockId original) {
    const BlockId copy = function_.add_block();
    for (const ValueId id : function_.blocks[original].parameters)
      copies_[id] = function_.add_parameter(copy, function_[id].type, function_[id].points_to);
    return copy;
  }

  /// Leads the jump at the end of `before` into it, and returns its latch.
  BlockId copy_iteration(BlockId before, std::size_t nth) {
    std::map<BlockId, BlockId> blocks;
    for (const BlockId block : loop_.blocks) blocks[block] = copy_parameters(block);
    function_.blocks[before].edges[0].to = blocks[loop_.header];
    for (const BlockId block : loop_.blocks) {
      std::vector<Edge> edges = function_.blocks[block].edges;
      for (const ValueId id : function_.blocks[block].code)
        copy_instruction(id, blocks[block], nth);
      if (block == loop_.header) {
        std::erase_if(edges, [&](const Edge& edge) { return edge.to != counted_.body; });
        Value& branch = function_.terminator(blocks[block]);
        branch = {.op = Op::kJump, .site = branch.site, .block = branch.block};
      }
      for (Edge& edge : edges) {
        edge.to = blocks[edge.to];
        for (ValueId& argument : edge.arguments) argument = copy_of(argument);
      }
      function_.blocks[blocks[block]].edges = std::move(edges);
    }
    return blocks[loop_.latch];
  }

  void copy_instruction(ValueId id, BlockId to, std::size_t nth) {
    Value copy = function_[id];
    if (const std::optional<Row> row = row_of(copy); row && rows_.contains(*row)) {
      copies_[id] = elements_[*row][nth];
      return;
    }
    for_each_use(copy, [&](ValueId& use) { use = copy_of(use); });
    copies_[id] = function_.append(to, std::move(copy));
  }

  const Kernel& kernel_;
  Function& function_;
  const Loops& loops_;
  const Loop& loop_;
  const CountedLoop counted_;
  /// Each with a load that every iteration makes.
  std::map<Row, ValueId> rows_;
  std::map<Row, std::vector<ValueId>> elements_;
  /// In the latest copy of an iteration.
  std::map<ValueId, ValueId> copies_;
};

std::optional<CountedLoop> as_simple(const Function& function, const Loops& loops,
                                     const Loop& loop) {
  std::size_t statements = 0;
  for (const BlockId block : loop.blocks) statements += function.blocks[block].code.size();
  if (statements > kMostStatements || loop.exits_early || has_inner_loops(loops, loop) ||
      !can_strip_mine(function, loop) ||
      any_instruction(function, loop, std::not_fn(can_be_copied)))
    return std::nullopt;
  const std::optional<CountedLoop> counted = as_counted(function, loops, loop);
  const bool is_simple =
      counted && !counted->inclusive && function.constant_of(counted->counter.step) == 1 &&
      function.constant_of(counted->bound).value_or(kIterationsTogether) >= kIterationsTogether;
  return is_simple ? counted : std::nullopt;
}

/// Returns whether it has found one.
bool widen_deepest_loop(Kernel& kernel, std::set<BlockId>& widened) {
  const Loops loops(kernel.run);
  std::vector<const Loop*> deepest = loops.inner_first();
  std::ranges::sort(deepest, {},
                    [](const Loop* loop) { return std::pair(-loop->depth, loop->header); });
  for (const Loop* loop : deepest) {
    const std::optional<CountedLoop> counted =
        widened.contains(loop->header) ? std::nullopt : as_simple(kernel.run, loops, *loop);
    if (!counted) continue;
    if (Widening widening(kernel, loops, *loop, *counted); widening.pays()) {
      widening.run();
      widened.insert(loop->header);
      return true;
    }
  }
  return false;
}

}  // namespace

void widen_loads(Kernel& kernel) {
  // Lanes then take the long rows, and their loads coalesce.
  const std::optional<InnerLoop>& inner = kernel.program.inner_loop;
  if ((inner && inner->obstacle.empty()) || !Loops(kernel.run).is_reducible()) return;
  std::set<BlockId> widened;
  while (widened.size() < kMostLoops && widen_deepest_loop(kernel, widened)) {
  }
  if (!widened.empty()) remove_dead_code(kernel.run);
}

}  // namespace offload::compiler
