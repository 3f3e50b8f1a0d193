#pragma once

#include "compiler/index_analysis.hpp"

namespace offload::compiler {

/// Fills in Node::reach, for each array whose every index is understood.
void find_reaches(const IndexAnalysis& analysis);

}  // namespace offload::compiler
