#include "compiler/passes/lane_loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "compiler/analysis/reach.hpp"

namespace offload::compiler {

void run_in_lanes(Function& function, const Loops& loops, const Loop& loop,
                  const CountedLoop& counted, Value terminator, Replacements& replacements) {
  Block& header = function.blocks[loop.header];
  const std::size_t body = header.edges[0].to == counted.body ? 0 : 1;
  terminator.site = function.terminator(loop.header).site;

  const BlockId start = function.add_block();
  const ValueId iteration =
      function.append(start, {.op = Op::kIteration, .type = Type::kInt, .site = terminator.site});
  function.end_with_jump(start, header.edges[body], terminator.site);
  Builder builder(function, start);
  for (const ValueId id : header.parameters) {
    if (const std::optional<Induction> variable = as_induction(function, loops, loop, id)) {
      replacements.add(id, emit_value_in(builder, function, *variable, iteration));
    }
  }
  header = {.edges = {{start}, header.edges[1 - body]}};
  function.append(loop.header, std::move(terminator));
  function.blocks[loop.preheader].edges[0].arguments.clear();
  function.blocks[loop.latch].edges[0].arguments.clear();
}

InnerLoop describe(const Kernel& kernel, const Affine& affine, const Loop& loop) {
  const Function& function = affine.function();
  InnerLoop facts{kernel.sites[function.terminator(loop.header).site].place()};
  const Iterations* iterations = affine.iterations(loop);
  if (iterations == nullptr) return facts;
  if (const auto step = function.constant_of(iterations->counted.counter.step)) {
    facts.step = std::abs(*step);
    facts.distance = in_terms_of_inputs(kernel, affine, iterations->distance);
  }
  return facts;
}

bool repeats_loops(const Kernel& kernel, const Affine& affine,
                   const std::function<bool(const Loop&)>& is_split) {
  const Function& function = affine.function();
  std::vector<bool> in_split_loop(function.blocks.size());
  std::set<const Loop*> round_split_loop;
  for (const Loop* loop : affine.loops().inner_first()) {
    if (!is_split(*loop)) continue;
    for (const BlockId block : loop->blocks) in_split_loop[block] = true;
    for (; loop != nullptr; loop = loop->outer) round_split_loop.insert(loop);
  }
  const auto is_repeated = [&](const Loop* loop) {
    return !affine.is_short(*loop) && !in_split_loop[loop->header] &&
           !round_split_loop.contains(loop);
  };
  const auto is_repeated_array = [&](ValueId id) {
    const Value& value = function[id];
    return value.op == Op::kNewArray && !in_split_loop[value.block] &&
           kernel.graph.nodes()[value.number()].constant_length.value_or(kShortLoop) >= kShortLoop;
  };
  return std::ranges::any_of(affine.loops().inner_first(), is_repeated) ||
         std::ranges::any_of(function.instructions(), is_repeated_array);
}

}  // namespace offload::compiler
