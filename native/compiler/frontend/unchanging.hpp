// See Unchanging.java.
#pragma once

#include "compiler/object_graph.hpp"

namespace offload::compiler {

/// Throws Refusal if the kernel may change what the JDK sees of the graph's `unchanging` objects,
/// once they are constructed.
void require_unchanging(ObjectGraph& graph);

}  // namespace offload::compiler
