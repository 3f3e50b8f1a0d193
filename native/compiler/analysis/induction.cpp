#include "compiler/analysis/induction.hpp"

#include <cstdint>
#include <utility>

namespace offload::compiler {
namespace {

CountedLoop counted_by_lanes(const Function& function, const Loop& loop) {
  const std::vector<Edge>& edges = function.blocks[loop.header].edges;
  const ValueId iteration = function.blocks[edges[0].to].code.front();
  const ValueId trips = function.terminator(loop.header).operands[0];
  return {{iteration, kNone, kNone}, trips, false, false, edges[0].to, edges[1].to, false};
}

}  // namespace

Incoming incoming(const Function& function, const Loop& loop, ValueId parameter) {
  const std::size_t index = function.position_of(parameter);
  return {function.blocks[loop.preheader].edges[0].arguments[index],
          function.blocks[loop.latch].edges[0].arguments[index]};
}

std::optional<Induction> as_induction(const Function& function, const Loops& loops,
                                      const Loop& loop, ValueId value) {
  const Value& parameter = function[value];
  if (parameter.op != Op::kParameter || parameter.block != loop.header ||
      (parameter.type != Type::kInt && parameter.type != Type::kLong)) {
    return std::nullopt;
  }
  const auto [first, next] = incoming(function, loop, value);
  const Value& sum = function[next];
  if (sum.op != Op::kAdd || sum.operands[0] != value ||
      loops.contains(loop, function[sum.operands[1]].block)) {
    return std::nullopt;
  }
  return Induction{value, first, sum.operands[1]};
}

std::optional<CountedLoop> as_counted(const Function& function, const Loops& loops,
                                      const Loop& loop, Type counter_type) {
  const Value& branch = function.terminator(loop.header);
  if (runs_in_lanes(branch.op)) return counted_by_lanes(function, loop);
  if (branch.op != Op::kBranch) return std::nullopt;
  const Value& test = function[branch.operands[0]];
  const std::vector<Edge>& edges = function.blocks[loop.header].edges;
  const bool goes_on_if_less = loops.contains(loop, edges[0].to);
  if (test.op != Op::kLess || function[test.operands[0]].type != counter_type ||
      goes_on_if_less == loops.contains(loop, edges[1].to)) {
    return std::nullopt;
  }
  // It goes on while `low < high`, or else while `low <= high`.
  const ValueId low = test.operands[goes_on_if_less ? 0 : 1];
  const ValueId high = test.operands[goes_on_if_less ? 1 : 0];
  const bool descends = loops.contains(loop, function[high].block);
  const ValueId bound = descends ? low : high;
  const auto counter = as_induction(function, loops, loop, descends ? high : low);
  if (!counter || loops.contains(loop, function[bound].block)) return std::nullopt;

  const std::int64_t sign = descends ? -1 : 1;
  const std::optional<std::int64_t> step = function.constant_of(counter->step);
  if (step && (descends ? *step >= 0 : *step <= 0)) return std::nullopt;
  const std::optional<std::int64_t> last = function.constant_of(bound);
  const bool stops_short =
      counter_type == Type::kInt && step && last &&
      std::in_range<std::int32_t>(*last + *step - (goes_on_if_less ? sign : 0));
  return CountedLoop{.counter = *counter,
                     .bound = bound,
                     .descends = descends,
                     .inclusive = !goes_on_if_less,
                     .body = edges[goes_on_if_less ? 0 : 1].to,
                     .exit = edges[goes_on_if_less ? 1 : 0].to,
                     .can_wrap = !stops_short && (!goes_on_if_less || step != sign)};
}

ValueId emit_trip_count(Function& function, const Loop& loop, const CountedLoop& counted) {
  if (runs_in_lanes(function.terminator(loop.header).op)) return counted.bound;
  Builder builder(function, loop.preheader);
  const ValueId start = counted.counter.start;
  if (!counted.inclusive &&
      function.constant_of(counted.counter.step) == (counted.descends ? -1 : 1)) {
    return builder.int_of(Op::kDistance, counted.descends ? std::vector{counted.bound, start}
                                                          : std::vector{start, counted.bound});
  }
  return builder.int_of(Op::kTripCount, {start, counted.bound, counted.counter.step,
                                         builder.number(counted.descends ? 1 : 0),
                                         builder.number(counted.inclusive ? 1 : 0)});
}

ValueId emit_value_in(Builder& builder, const Function& function, const Induction& variable,
                      ValueId iteration) {
  if (function[variable.value].type == Type::kLong) {
    // The number of an iteration is unsigned.
    const ValueId high = builder.apply(
        Op::kShl, {builder.emit({Op::kToLong, Type::kLong, {iteration}}), builder.number(32)});
    iteration = builder.apply(Op::kUshr, {high, builder.number(32)});
  }
  return builder.apply(Op::kAdd,
                       {variable.start, builder.apply(Op::kMul, {variable.step, iteration})});
}

}  // namespace offload::compiler
