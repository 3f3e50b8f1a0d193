#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "compiler/program.hpp"
#include "lambda/gpu_lambda.hpp"
#include "lambda/terminal.hpp"
#include "plan/lambda_plan.hpp"
#include "plan/tuning.hpp"
#include "runtime/runtime.hpp"

namespace offload {

/// A Program, and how far it has been made ready. Only LambdaEngine looks inside.
class LambdaKernel : Immovable {
 public:
  explicit LambdaKernel(compiler::Program program)
      : program_(std::move(program)), terminal_(Terminal::of(program_.pipeline)) {}

  [[nodiscard]] const compiler::Program& program() const { return program_; }
  [[nodiscard]] const Terminal& terminal() const { return *terminal_; }

  [[nodiscard]] ResultRoom result_room() const {
    const std::scoped_lock lock(mutex_);
    return result_room_;
  }

 private:
  friend class LambdaEngine;

  const compiler::Program program_;
  const std::unique_ptr<const Terminal> terminal_;
  std::atomic<bool> preparing_;
  /// For each thread. It grows when a thread finds it too small.
  std::atomic<std::size_t> arena_bytes_ = tuning::kFirstArenaBytes;

  mutable std::mutex mutex_;
  ResultRoom result_room_;
  /// By device.
  std::map<int, std::shared_ptr<const LoadedProgram>> loaded_;
  /// Why it cannot be compiled, or must not run again.
  std::optional<Decision> failure_;
};

struct GpuOutcome {
  /// Unless it is on_gpu(), the JVM can run the call from its start.
  Decision decision;
  TerminalResult result{};
  /// The number of the trap that a thread met, if one did.
  std::optional<std::size_t> trap{};
  std::optional<Cancellation> cancelled{};
  bool has_watchdog = false;
  /// See CallLayout.
  double occupancy = 0;

  [[nodiscard]] bool lacked_room() const {
    return decision.reason == Reason::kDeviceMemory || decision.reason == Reason::kHostMemory;
  }
  [[nodiscard]] bool neared_watchdog() const {
    return cancelled == Cancellation::kLongLaunch && decision.reason == Reason::kTrap;
  }
};

/// Compiles, loads and runs the kernels of lambdas. It chooses no side. Thread-safe.
class LambdaEngine : Immovable {
 public:
  using Kernel = std::shared_ptr<LambdaKernel>;

  LambdaEngine(Runtime& runtime, unsigned cpu_threads)
      : runtime_(runtime), cpu_threads_(cpu_threads) {}

  [[nodiscard]] Runtime& runtime() { return runtime_; }
  [[nodiscard]] Host host() const {
    return {cpu_threads_, link_slowness_, runtime_.options().threads.value_or(cpu_threads_)};
  }
  /// Corrects `host` by a call that has ended on the GPU.
  void note_transfers(const Demand& demand, const Phases& phases) {
    link_slowness_ = next_link_slowness(host(), demand, phases);
  }

  /// Why no GPU can take a call of this size, if that is known.
  std::optional<Decision> refusal(LambdaKernel& kernel, std::size_t count) const;
  /// All later calls of the kernel get this decision.
  static void give_up(LambdaKernel& kernel, Decision why);
  /// Never waits. Of the GPU with this index, which must be open, or else of the least busy one.
  Readiness readiness(LambdaKernel& kernel, const CallSizes& sizes, std::optional<int> device = {});

  /// On any GPU.
  static bool is_loaded(LambdaKernel& kernel);
  static bool is_preparing(const LambdaKernel& kernel) { return kernel.preparing_; }

  /// Replaces a kernel's part of what all promise to save, and returns the sum.
  Nanos revise_promise(Nanos before, Nanos now) {
    return Nanos(promised_nanos_ += (now - before).count());
  }

  /// Waits until the GPU is open, and has the kernel, and for a call of these sizes the memory.
  void prepare(LambdaKernel& kernel, const std::optional<CallSizes>& sizes,
               std::optional<int> device);

  /// Starts the GPU, allocates and compiles, all in the background.
  void prepare_soon(const Kernel& kernel, const CallSizes& sizes);
  /// Carries out a plan for the GPU, and waits for whatever is not ready. A call may name its
  /// device.
  GpuOutcome run(LambdaKernel& kernel, Decision plan, GatheredCall call, std::optional<int> device);
  /// Compiles the kernel, with or without a GPU. Returns what kept it from that.
  std::optional<Decision> compile_only(const LambdaKernel& kernel);

 private:
  [[nodiscard]] CallLayout layout(const LambdaKernel& kernel, const CallSizes& sizes,
                                  const Runtime::Lease& lease) const;
  Runtime::Lease lease(std::optional<int> device, std::size_t bytes = 0,
                       Runtime::Start start = Runtime::Start::kInBackground);
  static std::optional<Decision> kernel_refusal(LambdaKernel& kernel, std::size_t count);
  /// Returns whether the call has run out of some room, of which its next try gets more.
  static bool make_room(LambdaKernel& kernel, const KernelOutcome& done, std::size_t count);
  /// Keeps a failure that no later try would escape.
  static void note_failure(LambdaKernel& kernel, const Decision& failure);
  std::shared_ptr<const LoadedProgram> load(LambdaKernel& kernel, const Runtime::Lease& lease);

  Runtime& runtime_;
  const unsigned cpu_threads_;
  std::atomic<double> link_slowness_ = 1;
  std::atomic<double> promised_nanos_ = 0;
  /// Apart from the runtime's thread, so that a kernel compiles while the GPU starts.
  Background compiling_;
};

}  // namespace offload
