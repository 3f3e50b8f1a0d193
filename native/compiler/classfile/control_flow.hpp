#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "compiler/classfile/bytecode.hpp"

namespace offload::compiler {

using BlockId = std::size_t;

/// Throws Refusal if too many locals are live, summed over the starts of blocks. Translation's time
/// and memory go by that sum, which can grow with the square of a method's length.
void limit_live_values(std::size_t count);

/// A method's basic blocks, in the order of their code, and what can be said of them alone.
struct ControlFlow {
  struct Block {
    std::vector<Instruction> instructions;
    /// The last instruction's targets, and then the next block if it falls through.
    std::vector<BlockId> successors;
    /// The locals that may be read before they are set again.
    std::set<int> live_at_start;
    /// Every way on from here ends in a throw.
    bool doomed = false;
  };

  explicit ControlFlow(const MethodBody& body);

  /// Whether the method can return without having run the block.
  [[nodiscard]] bool is_conditional(BlockId block) const;

  std::vector<Block> blocks;
  std::size_t instruction_count = 0;
  /// The sum of the blocks' `live_at_start`.
  std::size_t live_values = 0;
  bool has_loops = false;
  /// JVMTI shows no exception tables, but a handler is code that no jump leads to.
  bool has_handlers = false;
};

}  // namespace offload::compiler
