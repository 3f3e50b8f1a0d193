#pragma once

#include <optional>

#include "compiler/program.hpp"
#include "lambda/call_layout.hpp"
#include "lambda/caller.hpp"
#include "lambda/request.hpp"
#include "lambda/supervisor.hpp"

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

/// A call whose objects have been found.
struct GatheredCall {
  const LambdaRequest& request;
  const CallSizes& sizes;
  HeapWalk& walk;
  HeapAccess& heap;
  Caller& caller;
  Patience patience{};
  /// It writes to copies that stay on the card, and so cannot be run a second time.
  bool writes_in_place = false;
  /// Run beside the kernel, if there is one. False voids the run.
  std::function<bool()> confirm_copies{};
  /// See java::Launch. It stays if the call runs again, or the numbers that fill an arena would be
  /// rare.
  std::uint64_t seed = 0;
};

struct KernelOutcome {
  struct Trapped {
    std::size_t trap;
    std::size_t arena_wanted;
  };

  Phases phases{};
  std::size_t launches = 0;
  /// What the kernel has asked for among the results.
  std::size_t result_bytes = 0;
  /// Unless a thread trapped, or the run was cancelled.
  TerminalResult result{};
  std::optional<Trapped> trapped{};
  std::optional<Cancellation> cancelled{};
};

/// Uploads, runs, and unless a thread traps, commits. After a trap, a cancellation or an exception
/// the JVM can run the call, unless the GPU is lost.
KernelOutcome run_on_gpu(GpuContext& context, const compiler::Program& program,
                         const Terminal& terminal, const LoadedProgram& kernels,
                         const CallLayout& layout, const GatheredCall& call);

}  // namespace offload
