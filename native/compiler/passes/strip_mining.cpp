#include "compiler/passes/strip_mining.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace offload::compiler {
namespace {

// Each of these gives a condition, in the loop's header, that holds for `strip` iterations.

ValueId test_counter(Function& function, const Loop& loop, const CountedLoop& counted,
                     BlockId outer, ValueId strip) {
  Induction counter = counted.counter;
  counter.start = function.blocks[outer].parameters[function.position_of(counter.value)];
  Builder before(function, outer);
  const ValueId end = emit_value_in(before, function, counter, strip);
  return Builder(function, loop.header)
      .int_of(Op::kLess,
              counted.descends ? std::vector{end, counter.value} : std::vector{counter.value, end});
}

ValueId count_down(Function& function, const Loop& loop, BlockId outer, ValueId strip) {
  const ValueId left = function.add_parameter(loop.header, Type::kInt);
  Builder latch(function, loop.latch);
  function.blocks[outer].edges[0].arguments.push_back(strip);
  function.blocks[loop.latch].edges[0].arguments.push_back(
      latch.apply(Op::kAdd, {left, latch.number(-1)}));
  return left;
}

}  // namespace

bool can_strip_mine(const Function& function, const Loop& loop) {
  const std::span code(function.blocks[loop.header].code);
  return std::ranges::all_of(code.first(code.size() - 1),
                             [&](ValueId id) { return function[id].effect() <= Effect::kPartial; });
}

BlockId strip_mine(Function& function, const Loop& loop, const CountedLoop& counted,
                   std::int64_t length, std::int64_t statements) {
  Block& header = function.blocks[loop.header];
  Value& branch = function.terminator(loop.header);
  const std::size_t body = header.edges[0].to == counted.body ? 0 : 1;

  const BlockId outer = function.add_block();
  function.blocks[loop.preheader].edges[0].to = outer;
  Edge inward{loop.header};
  for (const ValueId id : header.parameters) {
    inward.arguments.push_back(
        function.add_parameter(outer, function[id].type, function[id].points_to));
  }
  const ValueId counter = inward.arguments[function.position_of(counted.counter.value)];
  function.end_with_jump(outer, std::move(inward), branch.site);
  Builder before(function, outer);
  const ValueId strip = before.int_of(
      Op::kStripLength,
      {counter, counted.bound, counted.counter.step, before.number(counted.descends ? 1 : 0),
       before.number(counted.inclusive ? 1 : 0), before.number(length)});
  before.emit(
      {Op::kPoll, Type::kVoid, {before.apply(Op::kMul, {strip, before.number(statements)})}});

  // The loop's own test moves to the end of a strip.
  const BlockId again = function.add_block();
  function.end_with_jump(again, {outer, header.parameters}, branch.site);
  const BlockId after = function.add_block();
  function.append(after, branch);
  function.blocks[after].edges = header.edges;
  function.blocks[after].edges[body] = {again};

  branch.operands = {counted.can_wrap ? count_down(function, loop, outer, strip)
                                      : test_counter(function, loop, counted, outer, strip)};
  header.edges = {header.edges[body], {after}};
  return again;
}

}  // namespace offload::compiler
