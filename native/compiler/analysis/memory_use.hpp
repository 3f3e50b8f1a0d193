#pragma once

#include "compiler/object_graph.hpp"
#include "compiler/program.hpp"

namespace offload::compiler {

/// Says whose memory the program uses, once each `new` has its storage.
void note_memory_use(const ObjectGraph& graph, Program& program);

}  // namespace offload::compiler
