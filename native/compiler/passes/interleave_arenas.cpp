#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace offload::compiler {

void interleave_arenas(Kernel& kernel) {
  std::vector<Access*> in_arena;
  for (Function* function : kernel.functions()) {
    for (const ValueId id : function->instructions()) {
      for (Access* access : {&(*function)[id].reads, &(*function)[id].writes}) {
        const std::vector<Node*> nodes = kernel.nodes(*access);
        if (std::ranges::none_of(nodes, &Node::is_in_arena)) continue;
        if (!std::ranges::all_of(nodes, &Node::is_in_arena)) return;
        in_arena.push_back(access);
      }
    }
  }
  kernel.interleaves = kernel.program.uses_arena;
  for (Access* access : in_arena) access->memory = Memory::kInterleaved;
}

}  // namespace offload::compiler
