#include "compiler/analysis/dominators.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {
namespace {

struct WaysIn {
  std::vector<Edge*> edges{};
  bool from_a_jump = false;
};

/// Leads the edges through one new block, unless they are a single jump.
void funnel(Function& function, const WaysIn& ways, BlockId header) {
  if (ways.edges.size() == 1 && ways.from_a_jump) return;
  const BlockId block = function.add_block();
  Edge onward{header};
  for (const ValueId id : function.blocks[header].parameters) {
    onward.arguments.push_back(
        function.add_parameter(block, function[id].type, function[id].points_to));
  }
  function.end_with_jump(block, std::move(onward), function.terminator(header).site);
  for (Edge* edge : ways.edges) edge->to = block;
}

void make_canonical(Function& function) {
  const Dominators dominators(function);
  std::vector<WaysIn> forward(function.blocks.size());
  std::vector<WaysIn> back(function.blocks.size());
  for (const BlockId from : dominators.order()) {
    for (Edge& edge : function.blocks[from].edges) {
      WaysIn& ways = (dominators.dominates(edge.to, from) ? back : forward)[edge.to];
      ways.edges.push_back(&edge);
      ways.from_a_jump = function.terminator(from).op == Op::kJump;
    }
  }
  for (const BlockId header : dominators.order()) {
    if (back[header].edges.empty()) continue;
    funnel(function, forward[header], header);
    funnel(function, back[header], header);
  }
}

}  // namespace

void make_loops_canonical(Kernel& kernel) {
  for (Function* function : kernel.functions()) make_canonical(*function);
  simplify(kernel);
}

}  // namespace offload::compiler
