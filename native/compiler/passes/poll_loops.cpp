// Each statement is counted by the innermost loop round it that polls, or else with its element.
// All paths are counted as if they ran, which only makes a thread look sooner.
#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "compiler/analysis/trip_bounds.hpp"
#include "compiler/passes/lane_loops.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/strip_mining.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

// Of a strip, and of a loop that is too short to need a poll.
constexpr std::int64_t kStatementsAtOnce = java::kStatementsBetweenLooks / 2;
// A strip is counted in full even if the loop ends in its first iteration.
constexpr std::int64_t kStatementsAtOnceIfExitsEarly = kStatementsAtOnce / 16;
// Beside a larger body a poll costs little, and NVRTC does not unroll the loop.
constexpr std::int64_t kMostStatementsToStripMine = 256;
// Each unrolled loop costs NVRTC as much as ten branches. The deepest are chosen.
constexpr std::size_t kMostLoopsToStripMine = 48;
constexpr std::int64_t kStatementsOfMachineCall = 100;
constexpr std::int64_t kStatementsToFillOneElement = 4;

class Polling : Immovable {
 public:
  Polling(Function& function, bool may_put_off)
      : function_(function),
        may_put_off_(may_put_off),
        affine_(function),
        loops_(affine_.loops()) {}

  /// Returns the statements that no poll counts.
  std::int64_t run() {
    for (const ValueId id : function_.instructions()) {
      const Value& value = function_[id];
      contents_[loops_.around(value.block)].statements += statements_of(value);
    }
    for (const Loop* loop : loops_.inner_first()) plan(*loop);
    poll_irreducible_cycles();
    std::ranges::sort(strips_, {}, [](const Strips& one) {
      return std::pair(-one.loop->depth, one.loop->header);
    });
    for (; strips_.size() > kMostLoopsToStripMine; strips_.pop_back()) {
      poll(strips_.back().loop->latch, strips_.back().statements);
    }
    for (const auto& [loop, counted, statements] : strips_) {
      const std::int64_t at_once =
          loop->exits_early ? kStatementsAtOnceIfExitsEarly : kStatementsAtOnce;
      // A power of two leaves an unrolled loop no remainder.
      const auto length = std::bit_floor(static_cast<std::uint32_t>(at_once / statements));
      const BlockId between = strip_mine(function_, *loop, counted, length, statements);
      if (may_put_off_ && loop->exits_early && loop->depth == 1)
        Builder(function_, between).emit({Op::kPutOff});
    }
    return std::min<std::int64_t>(contents_[nullptr].statements, java::kStatementsBetweenLooks);
  }

  /// Whether the thread may end in the middle of the instruction, or at it, for another's trap.
  [[nodiscard]] bool may_stop_at(const Value& value) const {
    return value.op == Op::kPoll || value.op == Op::kSortRange ||
           (value.op == Op::kNewArray && value.operands.size() > 1) ||
           elements_filled(value) > java::kLibraryStrip;
  }

 private:
  /// Of one iteration.
  struct Contents {
    /// Those that no inner loop counts.
    std::int64_t statements = 0;
    bool has_polls = false;
  };

  struct Strips {
    const Loop* loop;
    CountedLoop counted;
    std::int64_t statements;
  };

  [[nodiscard]] std::int64_t elements_filled(const Value& value) const {
    if (value.op != Op::kNewArray && value.op != Op::kCopyRange) return 0;
    return std::max<std::int64_t>(greatest_value(affine_, value.operands.back()), 0);
  }

  [[nodiscard]] std::int64_t statements_of(const Value& value) const {
    if (value.op == Op::kMachineCall || value.op == Op::kCheckedCall)
      return kStatementsOfMachineCall;
    return 1 + kStatementsToFillOneElement *
                   std::min<std::int64_t>(elements_filled(value), java::kLibraryStrip);
  }

  void plan(const Loop& loop) {
    const Contents own = contents_[&loop];
    const std::int64_t statements =
        std::min<std::int64_t>(own.statements, java::kStatementsBetweenLooks);
    const Op header = function_.terminator(loop.header).op;
    const std::optional<std::int64_t> trips =
        header == Op::kSpreadKept ? kIterationsAtOnce : most_trips(affine_, loop);
    std::vector<ValueId>& latch = function_.blocks[loop.latch].code;
    const auto heed =
        std::ranges::find(latch, Op::kHeedOtherLanes, [&](ValueId id) { return function_[id].op; });
    Contents& outer = contents_[loop.outer];
    if (trips && *trips * statements <= kStatementsAtOnce) {
      if (heed != latch.end()) latch.erase(heed);
      outer.statements += *trips * statements;
      outer.has_polls |= own.has_polls;
      return;
    }
    // A last iteration may end before the latch.
    outer.statements +=
        loop.exits_early ? statements : std::ssize(function_.blocks[loop.header].code);
    outer.has_polls = true;
    if (heed != latch.end()) {
      function_[*heed].immediate = statements;
    } else if (runs_in_lanes(header)) {
      if (statements > java::kStatementsOfLaneIteration) poll(loop.latch, statements);
    } else if (const auto counted = worth_strips(loop, own)) {
      strips_.push_back({&loop, *counted, statements});
    } else {
      poll(loop.latch, statements);
    }
  }

  /// A poll is one more exit, and would keep NVRTC from unrolling the loop.
  [[nodiscard]] std::optional<CountedLoop> worth_strips(const Loop& loop, Contents own) const {
    const Iterations* iterations = affine_.iterations(loop);
    // As from `y - 1` up to and with `y + 1`, which is short unless it wraps.
    const bool seems_short =
        iterations != nullptr && iterations->distance.constant().value_or(kShortLoop) < kShortLoop;
    if (own.has_polls || own.statements > kMostStatementsToStripMine || seems_short ||
        !can_strip_mine(function_, loop)) {
      return std::nullopt;
    }
    return iterations != nullptr ? iterations->counted
                                 : as_counted(function_, loops_, loop, Type::kLong);
  }

  void poll_irreducible_cycles() {
    const Dominators& dominators = loops_.dominators();
    for (const BlockId from : dominators.order()) {
      if (std::ranges::any_of(function_.blocks[from].edges, [&](const Edge& edge) {
            return dominators.retreats(from, edge.to) && !dominators.dominates(edge.to, from);
          })) {
        poll(from, java::kStatementsBetweenLooks);
      }
    }
  }

  void poll(BlockId block, std::int64_t statements) {
    Builder builder(function_, block);
    builder.emit({Op::kPoll, Type::kVoid, {builder.number(statements)}});
  }

  Function& function_;
  const bool may_put_off_;
  const Affine affine_;
  const Loops& loops_;
  /// Null stands for the function.
  std::map<const Loop*, Contents> contents_;
  std::vector<Strips> strips_;
};

/// Whether an element has no effect but its result, and that may come in any order.
bool may_run_twice(const Kernel& kernel) {
  const Step terminal = kernel.program.pipeline.terminal().step;
  const auto has_effect = [&](ValueId id) {
    return kernel.run[id].op == Op::kRandom || kernel.writes_shared_memory(kernel.run[id]);
  };
  return terminal >= Step::kCount && terminal <= Step::kStatistics &&
         std::ranges::none_of(kernel.run.instructions(), has_effect);
}

/// The JVM may throw before it gets to such an element, which would then stay half written.
bool may_stop_after_writing_in_place(const Kernel& kernel, const Polling& polling) {
  const Function& function = kernel.run;
  std::vector<bool> follows_a_write(function.blocks.size());
  std::vector<BlockId> pending = function.reverse_postorder();
  while (!pending.empty()) {
    const Block& block = function.blocks[pending.back()];
    bool has_written = follows_a_write[pending.back()];
    pending.pop_back();
    for (const ValueId id : block.code) {
      has_written |= kernel.writes_device_array(function[id]);
      if (has_written && polling.may_stop_at(function[id])) return true;
    }
    for (const Edge& edge : block.edges) {
      if (!has_written || follows_a_write[edge.to]) continue;
      follows_a_write[edge.to] = true;
      pending.push_back(edge.to);
    }
  }
  return false;
}

}  // namespace

void poll_loops(Kernel& kernel) {
  for (Function* function : kernel.functions()) {
    Polling polling(*function, function == &kernel.run && may_run_twice(kernel));
    kernel.uncounted_statements += polling.run();
    if (kernel.must_trap_in_place(*function) && may_stop_after_writing_in_place(kernel, polling)) {
      kernel.program.traps_where_java_throws = false;
    }
  }
}

}  // namespace offload::compiler
