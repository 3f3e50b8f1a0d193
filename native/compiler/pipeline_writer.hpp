#pragma once

#include <string>
#include <vector>

#include "compiler/program.hpp"
#include "compiler/source_writer.hpp"

namespace offload::compiler {

/// The whole source: the steps fused into one function, and the kernels around it. `calls` has the
/// start of a call of each stage's function, such as `f(t, receiver`. `lane_calls` has the same for
/// a lane, or is empty.
std::string write_pipeline(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                           const std::vector<std::string>& calls,
                           const std::vector<std::string>& lane_calls);

}  // namespace offload::compiler
