#include "compiler/compilation.hpp"

#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/passes/passes.hpp"

namespace offload::compiler {

Program Compilation::finish() {
  Kernel kernel = stages_.build();
  for (const Pass& pass : all_passes()) run_pass(pass, kernel);
  kernel.program.source = write_cuda(kernel);
  return std::move(kernel.program);
}

}  // namespace offload::compiler
