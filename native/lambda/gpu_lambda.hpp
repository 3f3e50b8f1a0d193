#pragma once

#include "compiler/program.hpp"
#include "lambda/call_layout.hpp"
#include "lambda/lambda_call.hpp"

namespace offload {

/// A Program on one device.
struct LoadedProgram {
  explicit LoadedProgram(std::unique_ptr<Module> loaded);

  std::unique_ptr<Module> module;
  const Entry* run;
  const Entry* run_in_lanes;
  const Entry* fold;
  const Entry* spread;
  const Entry* finish;
  const Entry* pack;
};

/// Uploads, runs, and unless a thread traps, writes back. It sets all of `outcome` but the
/// decision's reason. After a trap or an exception the JVM can run the call, unless the GPU is
/// lost.
void run_on_gpu(GpuContext& context, const compiler::Program& program, const LoadedProgram& kernels,
                const CallLayout& layout, const LambdaCall& call, LambdaOutcome& outcome);

}  // namespace offload
