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

// The warm-up starts this long after a sort, so a program that sorts once and exits is spared it.
constexpr std::chrono::milliseconds kGrace{100};
// A process that has sorted fewer keys than this, all told, is spared a CUDA context.
constexpr std::size_t kKeysWorthStarting = 1U << 16U;
constexpr std::chrono::seconds kShortageMemory{1};

Decision decided(Reason reason, const Verdict& verdict, Nanos setup) {
  return {.reason = reason, .estimates = {in_ms(verdict.cpu), in_ms(verdict.gpu + setup)}};
}

void note_no_room_for_whole(Runtime::Lease& lease, const SortJob& job) {
  lease.note_no_room_for(whole_footprint(lease.context().device(), job).device_bytes);
}

}  // namespace

SortEngine::SortEngine(const Options& options, CpuSort cpu_sort, std::unique_ptr<Platform> platform,
                       CopyPool::ThreadSetup thread_setup)
    : planner_(cpu_sort), runtime_(options, std::move(platform), std::move(thread_setup)) {}

bool SortEngine::uses_cost_model() const {
  return runtime_.options().mode == Mode::kAuto && !runtime_.options().threshold;
}

template <class Action>
std::optional<Decision> SortEngine::attempt(std::size_t job_bytes, const Action& action) {
  std::optional<Decision> failure = offload::attempt(action);
  if (failure &&
      (failure->reason == Reason::kDeviceMemory || failure->reason == Reason::kHostMemory)) {
    const std::scoped_lock lock(mutex_);
    shortage_ = {job_bytes, Clock::now() + kShortageMemory, *failure};
  }
  return failure;
}

template <class Action>
void SortEngine::on_a_gpu(std::size_t bytes, const Action& action) {
  const auto start = uses_cost_model() ? Runtime::Start::kInBackground : Runtime::Start::kWait;
  with_lease(runtime_.lease(bytes, start), action);
}

Decision SortEngine::plan(const SortJob& job) {
  if (auto refused = refusal(job)) return *std::move(refused);
  if (runtime_.options().mode == Mode::kEnforce) return {Reason::kEnforced};
  if (runtime_.options().threshold) return {Reason::kAboveThreshold};
  const ForkGuard guard;
  Decision decision;
  const auto failure = attempt(job.bytes(), [&] { decision = plan_by_cost(job); });
  return failure ? *failure : decision;
}

std::optional<Decision> SortEngine::refusal(const SortJob& job) const {
  const Options& options = runtime_.options();
  if (options.mode == Mode::kOff) return Decision{Reason::kDisabled};
  if (job.count < (uses_cost_model() ? kSmallestCandidate : 1) || job.output_bytes()[0] == 0) {
    return Decision{Reason::kTooSmall};
  }
  if (job.count < options.threshold.value_or(0)) return Decision{Reason::kBelowThreshold};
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
  const Verdict verdict = planner_.choose(job, traffic_.calls());
  lock.unlock();
  if (verdict.reason == Reason::kFaster || !calibrated_) return weigh_memory(job, verdict);

  // A fault, a full card or a busy moment may have spoilt the calibration.
  if (verdict.reason == Reason::kCpuFaster && traffic_.calls() == 0 &&
      job.operation == Operation::kSort && verdict.cpu > 4 * best_case_gpu_time(job)) {
    calibrate_again_if_due();
  }
  return decided(verdict.reason, verdict, {});
}

Decision SortEngine::weigh_memory(const SortJob& job, Verdict verdict) {
  Division division{};
  Nanos setup = Runtime::kStartUp;
  if (runtime_.context() != nullptr) {
    on_a_gpu(0, [&](Runtime::Lease& lease) {
      division = divide(lease.context(), job);
      if (division.pieces > 1) note_no_room_for_whole(lease, job);
      setup = lease.context().allocation_time(division.footprint);
    });
    verdict.gpu = time_in_pieces(job, verdict.gpu, division.pieces);
  }
  if (calibrated_ && division.pieces > 1 && !verdict.repays({})) {
    return {Reason::kDeviceMemory,
            fmt::format("the call fits on the GPU only in {} pieces, and that would be slower; "
                        "free its memory, or raise gpu.memory",
                        division.pieces)};
  }
  if (setup > Nanos::zero()) {
    const std::scoped_lock lock(mutex_);
    if (job.bytes() >= shortage_.job_bytes && Clock::now() < shortage_.until) {
      return shortage_.decision;
    }
  }
  if (verdict.reason == Reason::kFaster && verdict.repays(setup)) {
    return decided(Reason::kFaster, verdict, setup);
  }
  if (calibrated_ && division.pieces > 0) fill_pools_soon(job, division.footprint);
  return decided(Reason::kWarmingUp, verdict, setup);
}

void SortEngine::warm_up_soon() {
  if (warm_up_posted_.exchange(true)) return;
  attempt(0, [&] { runtime_.background().post(kGrace, [this] { warm_up(); }); });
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

  if (!uses_cost_model()) return plan;
  if (!calibrated_) {
    warm_up_soon();
  } else if (call.alone() && plan.pieces == 1) {
    const std::scoped_lock lock(mutex_);
    planner_.record_gpu_time(job, Millis(plan.phases.total_ms()));
  }
  return plan;
}

void SortEngine::record_cpu_time(const SortJob& job, Nanos time) {
  const ForkGuard guard;
  if (!calibrated_ && keys_while_cold_.fetch_add(job.count) + job.count >= kKeysWorthStarting) {
    warm_up_soon();
  }
  const std::scoped_lock lock(mutex_);
  planner_.record_cpu_time(job, time);
}

void SortEngine::calibrate_now() {
  attempt(0, [&] {
    on_a_gpu(0, [&](Runtime::Lease& lease) {
      GpuModel model = calibrate(lease.context(), traffic_);
      lease.note_success();
      const std::scoped_lock lock(mutex_);
      planner_.set_gpu_model(std::move(model));
    });
  });
  // The interval grows, so that a card which really is slow is soon left in peace.
  const std::scoped_lock lock(mutex_);
  next_calibration_ = Clock::now() + calibration_interval_;
  calibration_interval_ *= 4;
  calibrated_ = true;
}

std::optional<Decision> SortEngine::warm_up() {
  if (runtime_.options().mode == Mode::kOff) return Decision{Reason::kDisabled};
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  const ForkGuard guard;
  if (uses_cost_model()) {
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
  if (!uses_cost_model()) return std::max<std::size_t>(options.threshold.value_or(0), 1);
  const std::scoped_lock lock(mutex_);
  return planner_.threshold(type);
}

}  // namespace offload
