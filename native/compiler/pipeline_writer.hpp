#pragma once

#include <string>
#include <vector>

#include "compiler/program.hpp"
#include "compiler/source_writer.hpp"

namespace offload::compiler {

/// The whole source: the steps fused into one function, and the kernels around it. `calls` has the
/// start of a call of each stage's function, such as `f(t, receiver`.
std::string write_pipeline(SourceWriter& writer, const Pipeline& pipeline, Place& source,
                           const std::vector<std::string>& calls);

}  // namespace offload::compiler
