#include "sort/sort_engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/attempt.hpp"
#include "sort/calibration.hpp"
#include "sort/gpu_sort.hpp"
#include "sort/whole_sort.hpp"

namespace offload {
namespace {

void note_no_room_for_whole(Runtime::Lease& lease, const SortJob& job) {
  lease.note_no_room_for(whole_footprint(lease.context().device(), job).device_bytes);
}

}  // namespace

template <class Action>
std::optional<Decision> SortEngine::attempt(std::size_t job_bytes, const Action& action) {
  std::optional<Decision> failure = offload::attempt(action);
  if (failure &&
      (failure->reason == Reason::kDeviceMemory || failure->reason == Reason::kHostMemory)) {
    const std::scoped_lock lock(mutex_);
    shortage_ = {job_bytes, Clock::now() + tuning::kShortageLasts, *failure};
  }
  return failure;
}

template <class Action>
void SortEngine::on_a_gpu(std::size_t bytes, const Action& action) {
  const auto start = by_cost() ? Runtime::Start::kInBackground : Runtime::Start::kWait;
  with_lease(runtime_.lease(bytes, start), action);
}

Decision SortEngine::plan(const SortJob& job) {
  if (auto refused = refusal(job)) return *std::move(refused);
  const Options& options = runtime_.options();
  if (const auto forced = forced_reason(options.mode == Mode::kEnforce, options)) return {*forced};
  const ForkGuard guard;
  Decision decision;
  const auto failure = attempt(job.bytes(), [&] { decision = plan_by_cost(job); });
  return failure ? *failure : decision;
}

std::optional<Decision> SortEngine::refusal(const SortJob& job) const {
  const Options& options = runtime_.options();
  if (const auto declined = reason_to_decline(options, job)) return Decision{*declined};
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  if (std::max(job.count, job.parts) > kMaxDeviceKeys) {
    return Decision{Reason::kTooLarge,
                    fmt::format("the GPU sorts at most {} keys in a call", kMaxDeviceKeys)};
  }
  for (const auto& [cap, needed] :
       {std::pair(GpuContext::cap(options.device_memory), least_device_bytes(job)),
        std::pair(PinnedMemory::cap(options.pinned_memory), job.undo_bytes())}) {
    if (cap.bytes && needed > *cap.bytes) return cap.passed(needed, *cap.bytes).decision();
  }
  return std::nullopt;
}

Decision SortEngine::plan_by_cost(const SortJob& job) {
  std::unique_lock lock(mutex_);
  const Verdict verdict = model_.choose(job, traffic_.calls());
  lock.unlock();
  if (verdict.reason == Reason::kFaster || !calibrated_) return plan_with_setup(job, verdict);
  if (casts_doubt_on_calibration(job, verdict, traffic_.calls())) calibrate_again_if_due();
  return verdict.decision();
}

Decision SortEngine::plan_with_setup(const SortJob& job, const Verdict& verdict) {
  SortSetup setup;
  Footprint footprint{};
  if (runtime_.context() != nullptr) {
    on_a_gpu(0, [&](Runtime::Lease& lease) {
      const Division division = divide(lease.context(), job);
      if (division.pieces > 1) note_no_room_for_whole(lease, job);
      footprint = division.footprint;
      setup.pieces = division.pieces;
      setup.allocation = lease.context().allocation_time(footprint);
    });
  }
  setup.calibrated = calibrated_;
  std::unique_lock lock(mutex_);
  if (job.bytes() >= shortage_.job_bytes && Clock::now() < shortage_.until) {
    setup.shortage = shortage_.decision;
  }
  lock.unlock();
  SortPlan plan = weigh_setup(job, verdict, setup);
  if (plan.fills_pools) fill_pools_soon(job, footprint);
  return std::move(plan.decision);
}

void SortEngine::calibrate_again_if_due() {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() < next_calibration_) return;
  next_calibration_ = Clock::time_point::max();
  runtime_.background().post({}, [this] {
    const std::scoped_lock one_at_a_time(calibration_mutex_);
    calibrate_now();
  });
}

void SortEngine::fill_pools_soon(const SortJob& job, const Footprint& footprint) {
  if (filling_pools_.exchange(true)) return;
  runtime_.background().post({}, [this, job, footprint] {
    attempt(job.bytes(), [&] {
      on_a_gpu(0, [&](const Runtime::Lease& lease) { lease.context().fill_pools(footprint); });
    });
    filling_pools_ = false;
  });
}

Decision SortEngine::run(const SortJob& job, Decision plan, const SortData& data) {
  const Traffic::Call call(traffic_);
  const auto failure = attempt(job.bytes(), [&] {
    on_a_gpu(job.bytes(), [&](Runtime::Lease& lease) {
      const GpuRun done = gpu_sort(lease.context(), job, data);
      lease.note_success();
      if (done.pieces > 1) note_no_room_for_whole(lease, job);
      plan.phases = done.phases;
      plan.pieces = done.pieces;
      plan.device = lease.device_index();
    });
  });
  if (failure) return *failure;

  if (by_cost() && calibrated_ && call.alone() && plan.pieces == 1) {
    const std::scoped_lock lock(mutex_);
    model_.record_gpu_time(job, Millis(plan.phases.total_ms()));
  }
  return plan;
}

void SortEngine::record_cpu_time(const SortJob& job, Nanos time) {
  const ForkGuard guard;
  const std::scoped_lock lock(mutex_);
  model_.record_cpu_time(job, time);
}

void SortEngine::calibrate_now() {
  attempt(0, [&] {
    on_a_gpu(0, [&](Runtime::Lease& lease) {
      GpuModel model = calibrate(lease.context(), traffic_);
      lease.note_success();
      const std::scoped_lock lock(mutex_);
      model_.set_gpu_model(std::move(model));
    });
  });
  // The interval grows, so that a card which really is slow is soon left in peace.
  const std::scoped_lock lock(mutex_);
  next_calibration_ = Clock::now() + calibration_interval_;
  calibration_interval_ *= tuning::kCalibrationIntervalGrowth;
  calibrated_ = true;
}

std::optional<Decision> SortEngine::warm_up() {
  if (runtime_.options().mode == Mode::kOff) return Decision{Reason::kDisabled};
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  const ForkGuard guard;
  if (by_cost()) {
    const std::scoped_lock one_at_a_time(calibration_mutex_);
    if (!calibrated_) calibrate_now();
  } else {
    attempt(0, [&] { runtime_.open(); });
  }
  const DeviceError* failure = runtime_.failure();
  return failure != nullptr ? std::optional(failure->decision()) : std::nullopt;
}

std::optional<std::size_t> SortEngine::threshold(KeyType type) {
  const Options& options = runtime_.options();
  if (options.mode == Mode::kOff || runtime_.failure() != nullptr) return std::nullopt;
  if (!by_cost()) return std::max<std::size_t>(options.threshold.value_or(0), 1);
  const std::scoped_lock lock(mutex_);
  return model_.threshold(type);
}

}  // namespace offload
