#include "lambda/lambda_engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string>

#include "lambda/lane_count.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

Decision decision_after(Cancellation cause, bool watchdog_comes_first) {
  switch (cause) {
    case Cancellation::kSlowUpload:
      return {Reason::kCpuFaster, "the upload took longer than the JVM needs for the call"};
    case Cancellation::kLongLaunch:
      if (watchdog_comes_first) {
        return {Reason::kTrap, "the kernel ran too long for a card that drives a display"};
      }
      return {
          Reason::kCpuFaster,
          "the kernel overran its time, as it does if one element runs far longer than the rest"};
    case Cancellation::kRecalled:
      return {Reason::kCpuFaster, "the JVM reached the GPU's elements before their kernel ended"};
    case Cancellation::kOutdated:
      return {Reason::kTrap,
              "another thread changed a volatile field, an atomic or locked data that the kernel "
              "reads"};
    case Cancellation::kStaleCopy:
      return {Reason::kTrap, "an input has changed since its copy was made"};
    case Cancellation::kChanged:
      return {Reason::kTrap, "another thread changed the references among the call's objects"};
    case Cancellation::kBadMemory:
      return {
          Reason::kTrap,
          "a part of a buffer's or segment's memory is freed, or lies past the end of its file"};
    case Cancellation::kExit:
      break;
  }
  return {Reason::kShuttingDown};
}

DeviceInfo oldest_card() {
  return {.name = "the oldest supported card", .compute_major = 7, .compute_minor = 5};
}

std::shared_ptr<const Image> image_of(Runtime& runtime, const compiler::Program& program,
                                      const DeviceInfo& device) {
  return runtime.kernels().image(program.source, device, Arithmetic::kExact,
                                 compiler::kCompileBudget);
}

}  // namespace

CallLayout LambdaEngine::layout(const LambdaKernel& kernel, const CallSizes& sizes,
                                const Runtime::Lease& lease) const {
  const std::size_t memory = runtime_.options().device_memory.value_or(lease.info().memory_bytes);
  CallLayout layout(kernel.program_, kernel.terminal(), sizes, lease.info(), kernel.arena_bytes_,
                    std::min(tuning::kMostArenaInAll, memory / 4), kernel.result_room());
  if (layout.result_room > tuning::kMostResultRoom) {
    throw DeviceError(Reason::kHostMemory,
                      fmt::format("the objects that the call makes would take over {} MiB",
                                  tuning::kMostResultRoom / kMiB));
  }
  const std::size_t needed = layout.footprint.device_bytes;
  if (lease.context().room_for(needed) < needed) throw lease.context().lack_of_room(needed);
  return layout;
}

void LambdaEngine::give_up(LambdaKernel& kernel, Decision why) {
  const std::scoped_lock lock(kernel.mutex_);
  kernel.failure_ = std::move(why);
}

std::optional<Decision> LambdaEngine::refusal(LambdaKernel& kernel, std::size_t count) const {
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  return kernel_refusal(kernel, count);
}

std::optional<Decision> LambdaEngine::kernel_refusal(LambdaKernel& kernel, std::size_t count) {
  if (const std::size_t most = kernel.terminal().most_elements(); count > most) {
    return Decision{Reason::kTooLarge,
                    "this kernel takes at most " + std::to_string(most) + " elements"};
  }
  const std::scoped_lock lock(kernel.mutex_);
  return kernel.failure_;
}

void LambdaEngine::note_failure(LambdaKernel& kernel, const Decision& failure) {
  if (failure.reason != Reason::kUntranslatable && failure.reason != Reason::kNoCompiler) return;
  give_up(kernel, failure);
}

Runtime::Lease LambdaEngine::lease(std::optional<int> device, std::size_t bytes,
                                   Runtime::Start start) {
  return device ? runtime_.lease_on(*device, bytes) : runtime_.lease(bytes, start);
}

Readiness LambdaEngine::readiness(LambdaKernel& kernel, const CallSizes& sizes,
                                  std::optional<int> device) {
  Readiness found{.gpu_is_open = runtime_.context() != nullptr};
  if (!found.gpu_is_open) return found;
  found.gpus = runtime_.usable_devices().size();
  with_lease(lease(device), [&](Runtime::Lease& leased) {
    found.has_watchdog = leased.info().has_watchdog;
    try {
      found.allocation = leased.context().allocation_time(layout(kernel, sizes, leased).footprint);
    } catch (const DeviceError& error) {
      if (!error.out_of_memory()) throw;
      leased.note_no_room_for(sizes.image_bytes);
      found.lack_of_room = error.decision();
    }
    const std::scoped_lock lock(kernel.mutex_);
    found.kernel_is_loaded = kernel.loaded_.contains(leased.device_index());
  });
  return found;
}

bool LambdaEngine::is_loaded(LambdaKernel& kernel) {
  const std::scoped_lock lock(kernel.mutex_);
  return !kernel.loaded_.empty();
}

void LambdaEngine::prepare(LambdaKernel& kernel, const std::optional<CallSizes>& sizes,
                           std::optional<int> device) {
  with_lease(lease(device), [&](const Runtime::Lease& leased) {
    load(kernel, leased);
    if (sizes) leased.context().fill_pools(layout(kernel, *sizes, leased).footprint);
  });
}

void LambdaEngine::prepare_soon(const Kernel& kernel, const CallSizes& sizes) {
  if (kernel->preparing_.exchange(true)) return;
  runtime_.background().post({}, [this, kernel, sizes] {
    attempt([&] {
      with_lease(runtime_.lease(0, Runtime::Start::kInBackground),
                 [&](const Runtime::Lease& lease) {
                   lease.context().fill_pools(layout(*kernel, sizes, lease).footprint);
                 });
    });
  });
  compiling_.post({}, [this, kernel] {
    const auto failure = attempt([&] {
      // NVRTC loads while the other thread finds out which card it is to compile for.
      runtime_.platform().compiler().identity(oldest_card(), Arithmetic::kExact);
      image_of(runtime_, kernel->program_, runtime_.allowed_devices().front());
      prepare(*kernel, std::nullopt, std::nullopt);
    });
    if (failure) note_failure(*kernel, *failure);
    kernel->preparing_ = false;
  });
}

std::shared_ptr<const LoadedProgram> LambdaEngine::load(LambdaKernel& kernel,
                                                        const Runtime::Lease& lease) {
  std::unique_lock lock(kernel.mutex_);
  const auto known = kernel.loaded_.find(lease.device_index());
  if (known != kernel.loaded_.end()) return known->second;
  lock.unlock();
  const auto image = image_of(runtime_, kernel.program_, lease.info());
  const auto loaded = std::make_shared<const LoadedProgram>(lease.context().device().load(*image));
  lock.lock();
  return kernel.loaded_.emplace(lease.device_index(), loaded).first->second;
}

bool LambdaEngine::make_room(LambdaKernel& kernel, const KernelOutcome& done, std::size_t count) {
  const std::scoped_lock lock(kernel.mutex_);
  if (!done.trapped) {
    if (done.cancelled) return false;
    if (kernel.program_.pipeline.is_in_stretches()) {
      kernel.result_room_.record_containers(count, done.result_bytes, Millis(done.phases.sort_ms));
    } else {
      kernel.result_room_.record_use(count, done.result_bytes);
    }
    return false;
  }
  if (done.trapped->trap == java::kResultsFull) {
    kernel.result_room_.record_overflow(count, done.result_bytes,
                                        kernel.program_.pipeline.is_in_stretches());
    return true;
  }
  if (done.trapped->trap != java::kArenaFull) return false;
  const std::optional<std::size_t> larger = next_arena_bytes(done.trapped->arena_wanted);
  if (larger) kernel.arena_bytes_ = *larger;
  return larger.has_value();
}

GpuOutcome LambdaEngine::run(LambdaKernel& kernel, Decision plan, GatheredCall call,
                             std::optional<int> device) {
  if (auto refused = kernel_refusal(kernel, call.sizes.count)) return {*std::move(refused)};
  const auto start =
      plan.reason == Reason::kFaster ? Runtime::Start::kInBackground : Runtime::Start::kWait;
  // A profiler slows kernels, and may run them one at a time.
  if (profile::is_watched()) call.patience = {};
  if (kernel.program_.draws) {
    std::random_device entropy;
    call.seed = std::uniform_int_distribution<std::uint64_t>()(entropy);
  }
  KernelOutcome done;
  GpuOutcome outcome;
  bool watchdog_comes_first = false;
  const auto run_leased = [&](Runtime::Lease& lease) {
    const auto loaded = load(kernel, lease);
    plan.device = lease.device_index();
    outcome.has_watchdog = lease.info().has_watchdog;
    watchdog_comes_first =
        outcome.has_watchdog && call.patience.launch > tuning::kLongestLaunchOnDisplay;
    if (watchdog_comes_first) call.patience.launch = tuning::kLongestLaunchOnDisplay;
    while (true) {
      const CallLayout buffers = layout(kernel, call.sizes, lease);
      outcome.occupancy = buffers.occupancy;
      plan.remark = lane_remark(kernel.program_, buffers.lanes);
      done =
          run_on_gpu(lease.context(), kernel.program_, kernel.terminal(), *loaded, buffers, call);
      if (!make_room(kernel, done, call.sizes.count) || call.writes_in_place) break;
    }
    lease.note_success();
  };
  const auto failure =
      attempt([&] { with_lease(lease(device, call.sizes.image_bytes, start), run_leased); });
  if (failure) {
    note_failure(kernel, *failure);
    return {*failure};
  }
  plan.phases = done.phases;
  plan.pieces = done.launches;
  if (done.trapped) {
    plan.reason = Reason::kTrap;
    outcome.trap = done.trapped->trap;
  } else if (done.cancelled) {
    Decision why = decision_after(*done.cancelled, watchdog_comes_first);
    plan.reason = why.reason;
    plan.problem = std::move(why.problem);
  }
  outcome.decision = std::move(plan);
  outcome.result = done.result;
  outcome.cancelled = done.cancelled;
  return outcome;
}

std::optional<Decision> LambdaEngine::compile_only(const LambdaKernel& kernel) {
  std::vector<DeviceInfo> devices = visible_devices(runtime_.platform());
  devices.push_back(oldest_card());
  return attempt([&] { image_of(runtime_, kernel.program_, devices.front()); });
}

}  // namespace offload
