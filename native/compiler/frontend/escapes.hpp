// An object escapes if the kernel gives it to the JVM: as a result, in the heap, or in another
// object that escapes.
#pragma once

#include "compiler/object_graph.hpp"

namespace offload::compiler {

/// Returns whether that is news for any. Throws Refusal if the JVM cannot have one of them.
bool let_escape(ObjectGraph& graph, const NodeSet& nodes);

/// The same, for all that has been stored in the new objects that escape.
bool spread_escapes(ObjectGraph& graph);

}  // namespace offload::compiler
