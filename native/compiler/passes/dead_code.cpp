#include "compiler/passes/dead_code.hpp"

namespace offload::compiler {

void remove_parameters(Block& block, const std::vector<Edge*>& ways_in,
                       const std::function<bool(ValueId)>& goes) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < block.parameters.size(); ++index) {
    if (goes(block.parameters[index])) continue;
    for (Edge* edge : ways_in) edge->arguments[kept] = edge->arguments[index];
    block.parameters[kept++] = block.parameters[index];
  }
  for (Edge* edge : ways_in) edge->arguments.resize(kept);
  block.parameters.resize(kept);
}

void remove_dead_code(Function& function) {
  const Dominators dominators(function);
  std::vector<std::vector<Edge*>> ways_in(function.blocks.size());
  for (const BlockId block : dominators.order()) {
    ways_in[block] = edges_to(function, dominators, block);
  }
  std::vector<bool> live(function.values.size());
  std::vector<ValueId> pending;
  const auto keep = [&](ValueId id) {
    if (!live[id]) pending.push_back(id);
    live[id] = true;
  };
  for (const ValueId id : function.blocks[0].parameters) keep(id);
  for (const ValueId id : function.instructions()) {
    if (function[id].effect() >= Effect::kAction) keep(id);
  }
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    for_each_use(function[id], keep);
    if (function[id].op != Op::kParameter) continue;
    const std::size_t index = function.position_of(id);
    for (const Edge* edge : ways_in[function[id].block]) keep(edge->arguments[index]);
  }
  const auto is_dead = [&](ValueId id) { return !live[id]; };
  for (const BlockId block : dominators.order()) {
    remove_parameters(function.blocks[block], ways_in[block], is_dead);
    std::erase_if(function.blocks[block].code, is_dead);
  }
}

}  // namespace offload::compiler
