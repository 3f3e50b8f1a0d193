#pragma once

#include "compiler/object_graph.hpp"
#include "compiler/program.hpp"

namespace offload::compiler {

/// Sets Program::uses_arrays and Program::laid_out, once each `new` has its storage.
void note_memory_use(const ObjectGraph& graph, Program& program);

}  // namespace offload::compiler
