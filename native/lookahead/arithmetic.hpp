#pragma once

#include "compiler/classfile/bytecode.hpp"
#include "lookahead/value.hpp"

namespace offload::lookahead {

/// Runs one of the instructions from iadd to dcmpg, other than iinc.
void compute(compiler::Opcode opcode, Operands& operands);

/// Runs one of those from pop to swap.
void shuffle(compiler::Opcode opcode, Operands& operands);

/// Whether one of those from ifeq to if_icmple jumps.
bool compare_ints(compiler::Opcode opcode, Operands& operands);

}  // namespace offload::lookahead
