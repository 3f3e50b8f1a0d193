#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "compiler/bytecode.hpp"

namespace offload::compiler {

using BlockId = std::size_t;

/// A method's basic blocks, in the order of their code, and what can be said of them alone.
struct ControlFlow {
  struct Block {
    std::vector<Instruction> instructions;
    /// The last instruction's targets, and then the next block if it falls through.
    std::vector<BlockId> successors;
    /// The locals whose references may be read after the block.
    std::set<int> live_at_end;
    /// Every way on from here ends in a throw.
    bool doomed = false;
    /// How many loops it lies in.
    int loops = 0;
    /// It closes an innermost `for (; i < n; i++)` that has no other way out, and so ends whatever
    /// values it meets.
    bool closes_counted_loop = false;
    bool opens_counted_loop = false;

    [[nodiscard]] std::set<int> live_after(const Instruction& instruction) const;
  };

  explicit ControlFlow(const MethodBody& body);

  std::vector<Block> blocks;
  std::size_t instruction_count = 0;
  /// JVMTI shows no exception tables, but a handler is code that no jump leads to.
  bool has_handlers = false;
};

}  // namespace offload::compiler
