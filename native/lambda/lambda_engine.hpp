#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "compiler/program.hpp"
#include "lambda/gpu_lambda.hpp"
#include "plan/lambda_planner.hpp"
#include "plan/rest.hpp"
#include "runtime/runtime.hpp"

namespace offload {

/// A Program, and all that is learnt about it. Only LambdaEngine looks inside.
class LambdaKernel : Immovable {
 public:
  static constexpr std::size_t kMostArenaBytes = 4 * kMiB;

  explicit LambdaKernel(compiler::Program program)
      : program_(std::move(program)),
        planner_(program_.work.statements,
                 program_.work.accesses / std::max(program_.work.statements, 1.0)) {}

  [[nodiscard]] const compiler::Program& program() const { return program_; }

 private:
  friend class LambdaEngine;

  const compiler::Program program_;
  Rest rest_;
  std::atomic<bool> preparing_;
  /// For each thread. It grows when a thread finds it too small.
  std::atomic<std::size_t> arena_bytes_ = 256;

  std::mutex mutex_;
  LambdaPlanner planner_;
  /// By device.
  std::map<int, std::shared_ptr<const LoadedProgram>> loaded_;
  /// Why it cannot be compiled.
  std::optional<Decision> failure_;
  Nanos cpu_time_{};
  int setbacks_in_a_row_ = 0;
};

/// Decides where each call with lambdas runs, and runs those that go to the GPU. Thread-safe.
class LambdaEngine : Immovable {
 public:
  using Kernel = std::shared_ptr<LambdaKernel>;

  LambdaEngine(Runtime& runtime, unsigned cpu_threads)
      : runtime_(runtime), cpu_threads_(cpu_threads) {}

  /// Never waits. What is not ready is made so in the background, if the GPU should win.
  Decision plan(const Kernel& kernel, const CallSizes& sizes, Nanos walk);
  /// For a kernel that keeps trapping or failing: the decision that stands for now.
  static std::optional<Decision> resting(const LambdaKernel& kernel, std::size_t count);
  /// Carries out a plan for the GPU, and waits for whatever is not ready. A call that uses
  /// DeviceArrays names their device.
  LambdaOutcome run(LambdaKernel& kernel, Decision plan, const LambdaCall& call, Nanos walk,
                    std::optional<int> device);
  /// Notes a call that was tried in vain, so that the next ones are not.
  static void note_setback(LambdaKernel& kernel, const Decision& decision, std::size_t count,
                           Nanos lost);

  /// Reports the JVM's time for a call, or so far. Returns whether the GPU is being made ready.
  bool note_cpu_time(const Kernel& kernel, const CallSizes& sizes, Nanos walk, Nanos time,
                     bool finished);

  /// Compiles the kernel, with or without a GPU. Returns what kept it from that.
  std::optional<Decision> compile_only(const LambdaKernel& kernel);

 private:
  [[nodiscard]] Host host() const {
    return {cpu_threads_, link_slowness_, runtime_.options().threads.value_or(cpu_threads_)};
  }
  [[nodiscard]] CallLayout layout(const LambdaKernel& kernel, const CallSizes& sizes,
                                  const Runtime::Lease& lease) const;
  static std::optional<Decision> refusal(LambdaKernel& kernel, const CallSizes& sizes);
  /// The time before the kernel could start. Throws DeviceError if the call cannot fit.
  Nanos setup_time(LambdaKernel& kernel, const CallSizes& sizes);
  void prepare_soon(const Kernel& kernel, const CallSizes& sizes);
  std::shared_ptr<const LoadedProgram> load(LambdaKernel& kernel, const Runtime::Lease& lease);
  void record(LambdaKernel& kernel, const Demand& demand, const Decision& done);

  Runtime& runtime_;
  const unsigned cpu_threads_;
  std::atomic<double> link_slowness_ = 1;
  /// Apart from the runtime's thread, so that a kernel compiles while the GPU starts.
  Background compiling_;
};

}  // namespace offload
