#include "lambda/lambda_engine.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <string>

#include "lambda/lane_count.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

using std::chrono::milliseconds;

// It cannot be measured without being paid.
constexpr milliseconds kCompilation{400};
// A kernel is compiled once the JVM has spent this long on its calls.
constexpr milliseconds kWorthCompiling{4};
constexpr std::size_t kMostArenaInAll = 1024 * kMiB;
constexpr std::size_t kLeastToTimeTheLink = 8 * kMiB;
constexpr std::size_t kLongestArray = std::numeric_limits<std::int32_t>::max() - 8;
// Counts of threads and bytes are worked out from it, and must not overflow.
constexpr std::size_t kMostElements = std::size_t{1} << 44U;
// After a setback the JVM runs this many times as long as was lost, and twice that after the next.
constexpr double kRestAfterSetback = 10;

Demand demand_of(const LambdaKernel& kernel, const CallSizes& sizes, Nanos walk) {
  return {.count = sizes.count,
          .bytes_up = sizes.sent_bytes,
          .bytes_down = sizes.written_bytes + sizes.output_bytes(kernel.program()),
          .walk = walk,
          .arrays_up = sizes.sent_arrays,
          .arrays_down = sizes.written_arrays,
          .lanes = useful_lanes(kernel.program(), sizes.turns)};
}

}  // namespace

CallLayout LambdaEngine::layout(const LambdaKernel& kernel, const CallSizes& sizes,
                                const Runtime::Lease& lease) const {
  const std::size_t memory = runtime_.options().device_memory.value_or(lease.info().memory_bytes);
  CallLayout layout(kernel.program_, sizes, lease.info(), kernel.arena_bytes_,
                    std::min(kMostArenaInAll, memory / 4));
  const std::size_t needed = layout.footprint.device_bytes;
  if (lease.context().room_for(needed) < needed) throw lease.context().lack_of_room(needed);
  return layout;
}

std::optional<Decision> LambdaEngine::refusal(LambdaKernel& kernel, const CallSizes& sizes) {
  const bool to_array = kernel.program_.pipeline.terminal().step == compiler::Step::kToArray;
  if (const std::size_t most = to_array ? kLongestArray : kMostElements; sizes.count > most) {
    return Decision{Reason::kTooLarge,
                    "this kernel takes at most " + std::to_string(most) + " elements"};
  }
  const std::scoped_lock lock(kernel.mutex_);
  return kernel.failure_;
}

std::optional<Decision> LambdaEngine::resting(const LambdaKernel& kernel, std::size_t count) {
  return kernel.rest_.decision(count);
}

Decision LambdaEngine::plan(const Kernel& kernel, const CallSizes& sizes, Nanos walk) {
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  if (auto refused = refusal(*kernel, sizes)) return *std::move(refused);
  std::unique_lock lock(kernel->mutex_);
  const Verdict verdict = kernel->planner_.choose(demand_of(*kernel, sizes, walk), host());
  const bool worth_compiling = kernel->cpu_time_ >= kWorthCompiling;
  lock.unlock();

  Decision decision{.reason = verdict.reason,
                    .estimates = {in_ms(verdict.cpu), in_ms(verdict.gpu)}};
  if (verdict.reason != Reason::kFaster) return decision;
  const auto failure = attempt([&] {
    const Nanos setup = setup_time(*kernel, sizes);
    decision.estimates.gpu_ms += in_ms(setup);
    if (verdict.repays(setup)) return;
    decision.reason = Reason::kWarmingUp;
    if (worth_compiling) prepare_soon(kernel, sizes);
  });
  return failure.value_or(decision);
}

Nanos LambdaEngine::setup_time(LambdaKernel& kernel, const CallSizes& sizes) {
  if (runtime_.context() == nullptr) return Runtime::kStartUp + kCompilation;
  Nanos time{};
  with_lease(runtime_.lease(0, Runtime::Start::kInBackground), [&](const Runtime::Lease& lease) {
    time = lease.context().allocation_time(layout(kernel, sizes, lease).footprint);
    const std::scoped_lock lock(kernel.mutex_);
    if (!kernel.loaded_.contains(lease.device_index())) time += kCompilation;
  });
  return time;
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
      runtime_.kernels().image(kernel->program_.source, runtime_.allowed_devices().front());
      with_lease(runtime_.lease(0, Runtime::Start::kInBackground),
                 [&](const Runtime::Lease& lease) { load(*kernel, lease); });
    });
    if (failure && failure->reason <= Reason::kNoCompiler) {
      const std::scoped_lock lock(kernel->mutex_);
      kernel->failure_ = failure;
    }
    kernel->preparing_ = false;
  });
}

std::shared_ptr<const LoadedProgram> LambdaEngine::load(LambdaKernel& kernel,
                                                        const Runtime::Lease& lease) {
  std::unique_lock lock(kernel.mutex_);
  const auto known = kernel.loaded_.find(lease.device_index());
  if (known != kernel.loaded_.end()) return known->second;
  lock.unlock();
  const auto image = runtime_.kernels().image(kernel.program_.source, lease.info());
  const auto loaded = std::make_shared<const LoadedProgram>(lease.context().device().load(*image));
  lock.lock();
  return kernel.loaded_.emplace(lease.device_index(), loaded).first->second;
}

LambdaOutcome LambdaEngine::run(LambdaKernel& kernel, Decision plan, const LambdaCall& call,
                                Nanos walk, std::optional<int> device) {
  const CallSizes sizes = CallSizes::of(kernel.program_, call.image, call.count);
  if (auto refused = refusal(kernel, sizes)) return {*std::move(refused)};
  const auto start =
      plan.reason == Reason::kFaster ? Runtime::Start::kInBackground : Runtime::Start::kWait;
  LambdaOutcome outcome{std::move(plan)};
  const auto run_leased = [&](Runtime::Lease& lease) {
    const auto loaded = load(kernel, lease);
    outcome.decision.device = lease.device_index();
    for (bool again = true; again;) {
      const CallLayout buffers = layout(kernel, sizes, lease);
      outcome.trapped.reset();
      run_on_gpu(lease.context(), kernel.program_, *loaded, buffers, call, outcome);
      outcome.decision.remark = lane_remark(kernel.program_, buffers.lanes);
      again = outcome.trapped && outcome.trapped->trap == java::kArenaFull &&
              outcome.trapped->arena_wanted <= LambdaKernel::kMostArenaBytes;
      if (!again) continue;
      kernel.arena_bytes_ = std::min(4 * std::bit_ceil(outcome.trapped->arena_wanted - 1),
                                     LambdaKernel::kMostArenaBytes);
    }
    lease.note_success();
  };
  const auto failure = attempt([&] {
    with_lease(device ? runtime_.lease_on(*device, sizes.image_bytes)
                      : runtime_.lease(sizes.image_bytes, start),
               run_leased);
  });

  if (failure) {
    outcome.decision = *failure;
    outcome.trapped.reset();
    const std::scoped_lock lock(kernel.mutex_);
    if (failure->reason <= Reason::kNoCompiler) kernel.failure_ = failure;
  } else if (outcome.trapped) {
    outcome.decision.reason = Reason::kTrap;
  } else {
    record(kernel, demand_of(kernel, sizes, walk), outcome.decision);
  }
  return outcome;
}

void LambdaEngine::record(LambdaKernel& kernel, const Demand& demand, const Decision& done) {
  const Phases& phases = done.phases;
  if (demand.bytes_up >= kLeastToTimeTheLink) {
    const Nanos modelled = LambdaPlanner::transfer_time(
        {.bytes_up = demand.bytes_up, .arrays_up = demand.arrays_up}, host());
    // Half way, so that one accident does not keep new kernels from being tried.
    link_slowness_ =
        (link_slowness_ + std::min(Millis(phases.upload_ms) / modelled, 2 * link_slowness_)) / 2;
  }
  const std::scoped_lock lock(kernel.mutex_);
  kernel.planner_.record_gpu_time(demand, host(), phases, done.pieces);
  kernel.setbacks_in_a_row_ = 0;
}

void LambdaEngine::note_setback(LambdaKernel& kernel, const Decision& decision, std::size_t count,
                                Nanos lost) {
  std::unique_lock lock(kernel.mutex_);
  const int earlier = std::min(kernel.setbacks_in_a_row_++, 20);
  lock.unlock();
  kernel.rest_.begin(decision, count, lost * kRestAfterSetback * (1 << earlier));
}

bool LambdaEngine::note_cpu_time(const Kernel& kernel, const CallSizes& sizes, Nanos walk,
                                 Nanos time, bool finished) {
  if (finished) kernel->rest_.note_cpu_time(time);
  std::unique_lock lock(kernel->mutex_);
  const bool worth_compiling = kernel->cpu_time_ + time >= kWorthCompiling;
  if (finished) {
    kernel->planner_.record_cpu_time(sizes.count, time);
    kernel->cpu_time_ += time;
  }
  if (!kernel->loaded_.empty() || kernel->failure_ || runtime_.failure() != nullptr) return true;
  if (!worth_compiling || !kernel->planner_.promises(demand_of(*kernel, sizes, walk), host(), time))
    return false;
  lock.unlock();
  attempt([&] { prepare_soon(kernel, sizes); });
  return true;
}

std::optional<Decision> LambdaEngine::compile_only(const LambdaKernel& kernel) {
  std::vector<DeviceInfo> devices = visible_devices(runtime_.platform());
  devices.push_back({.name = "the oldest supported card", .compute_major = 7, .compute_minor = 5});
  return attempt([&] { runtime_.kernels().image(kernel.program_.source, devices.front()); });
}

}  // namespace offload
