#include "sort/sort_engine.hpp"

#include <fmt/format.h>

#include <new>
#include <system_error>
#include <utility>

#include "sort/calibration.hpp"
#include "sort/gpu_sort.hpp"

namespace offload {
namespace {

// Creating a context, and destroying it at exit. It cannot be measured without being paid.
constexpr std::chrono::milliseconds kStartUp{550};
// The warm-up starts this long after a sort, so a program that sorts once and exits is spared it.
constexpr std::chrono::milliseconds kGrace{100};
// A process that has sorted fewer keys than this, all told, is spared a CUDA context.
constexpr std::size_t kKeysWorthStarting = 1U << 16U;
constexpr std::chrono::seconds kShortageMemory{1};

}  // namespace

SortEngine::SortEngine(const Options& options, CpuSort cpu_sort, std::unique_ptr<Platform> platform,
                       CopyPool::ThreadSetup thread_setup)
    : planner_(cpu_sort), runtime_(options, std::move(platform), std::move(thread_setup)) {}

bool SortEngine::uses_cost_model() const {
  return runtime_.options().mode == Mode::kAuto && !runtime_.options().threshold;
}

template <class Action>
std::optional<Decision> SortEngine::attempt(std::size_t job_bytes, const Action& action) {
  const auto failed = [&](const DeviceError& error) {
    runtime_.note_error(error);
    if (error.out_of_memory()) {
      const std::scoped_lock lock(mutex_);
      shortage_ = {job_bytes, Clock::now() + kShortageMemory, error.decision()};
    }
    return error.decision();
  };
  try {
    action();
    return std::nullopt;
  } catch (const DeviceError& error) {
    return failed(error);
  } catch (const std::bad_alloc&) {
    return failed({Reason::kHostMemory, "the host is out of memory; check ulimit -v"});
  } catch (const std::system_error& error) {
    return failed({Reason::kHostMemory,
                   fmt::format("no thread could be started ({}); check ulimit -u", error.what())});
  }
}

Decision SortEngine::plan(const SortJob& job) {
  if (auto refused = refusal(job)) return *std::move(refused);
  if (runtime_.options().mode == Mode::kEnforce) return {Reason::kEnforced};
  if (runtime_.options().threshold) return {Reason::kAboveThreshold};
  Decision decision;
  const auto failure = attempt(job.bytes(), [&] { decision = plan_by_cost(job); });
  return failure ? *failure : decision;
}

std::optional<Decision> SortEngine::refusal(const SortJob& job) const {
  const Options& options = runtime_.options();
  if (options.mode == Mode::kOff) return Decision{Reason::kDisabled};
  if (job.count < (uses_cost_model() ? kSmallestCandidate : 1)) return Decision{Reason::kTooSmall};
  if (job.count < options.threshold.value_or(0)) return Decision{Reason::kBelowThreshold};
  if (const DeviceError* failure = runtime_.failure()) return failure->decision();
  if (job.count > kMaxDeviceKeys) {
    return Decision{Reason::kTooLarge,
                    fmt::format("the GPU sorts at most {} keys in a call", kMaxDeviceKeys)};
  }
  if (options.device_memory && 2 * job.bytes() > *options.device_memory) {
    return Decision{Reason::kDeviceMemory,
                    fmt::format("the call needs over {:.1f} MiB on the GPU, and the cap is {:.1f}; "
                                "raise gpu.memory",
                                in_mib(2 * job.bytes()), in_mib(*options.device_memory))};
  }
  return std::nullopt;
}

Decision SortEngine::plan_by_cost(const SortJob& job) {
  std::unique_lock lock(mutex_);
  const Verdict verdict = planner_.choose(job, calls_on_gpu_);
  lock.unlock();
  const auto decided = [&](Reason reason, Nanos setup) {
    return Decision{.reason = reason,
                    .estimates = {in_ms(verdict.cpu), in_ms(verdict.gpu + setup)}};
  };
  if (verdict.reason != Reason::kFaster && calibrated_) {
    // A fault, a full card or a busy moment may have spoilt the calibration.
    if (verdict.reason == Reason::kCpuFaster && calls_on_gpu_ == 0 &&
        verdict.cpu > 4 * best_case_gpu_time(job)) {
      calibrate_again_if_due();
    }
    return decided(verdict.reason, {});
  }

  const Nanos setup = setup_time(job);
  if (setup > Nanos::zero()) {
    lock.lock();
    if (job.bytes() >= shortage_.job_bytes && Clock::now() < shortage_.until) {
      return shortage_.decision;
    }
    lock.unlock();
  }
  if (verdict.reason == Reason::kFaster && verdict.repays(setup)) {
    return decided(Reason::kFaster, setup);
  }
  if (calibrated_) fill_pools_soon(job);
  return decided(Reason::kWarmingUp, setup);
}

Nanos SortEngine::setup_time(const SortJob& job) {
  GpuContext* context = runtime_.context();
  if (context == nullptr) return kStartUp;
  return context->allocation_time(sort_footprint(context->device(), job.type, job.count));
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

void SortEngine::fill_pools_soon(const SortJob& job) {
  if (filling_pools_.exchange(true)) return;
  runtime_.background().post({}, [this, job] {
    attempt(job.bytes(), [&] {
      GpuContext& context = runtime_.open();
      const GpuContext::Workspace left_in_the_pools(
          context, sort_footprint(context.device(), job.type, job.count));
    });
    filling_pools_ = false;
  });
}

Decision SortEngine::run(const SortJob& job, Decision plan, HostArray& array) {
  bool alone = calls_on_gpu_++ == 0;
  const auto failure = attempt(job.bytes(), [&] {
    const std::shared_lock turn(gpu_turn_);
    plan.phases = gpu_sort(runtime_.open(), job.type, array);
  });
  alone = --calls_on_gpu_ == 0 && alone;
  if (failure) return *failure;

  runtime_.note_success();
  if (!uses_cost_model()) return plan;
  if (!calibrated_) {
    warm_up_soon();
  } else if (alone) {
    const std::scoped_lock lock(mutex_);
    planner_.record_gpu_time(job, Millis(plan.phases.total_ms()));
  }
  return plan;
}

void SortEngine::record_cpu_time(const SortJob& job, Nanos time) {
  if (!calibrated_ && keys_while_cold_.fetch_add(job.count) + job.count >= kKeysWorthStarting) {
    warm_up_soon();
  }
  const std::scoped_lock lock(mutex_);
  planner_.record_cpu_time(job, time);
}

void SortEngine::calibrate_now() {
  attempt(0, [&] {
    GpuModel model = calibrate(runtime_.open(), gpu_turn_);
    const std::scoped_lock lock(mutex_);
    planner_.set_gpu_model(std::move(model));
    runtime_.note_success();
  });
  // The interval grows, so that a card which really is slow is soon left in peace.
  const std::scoped_lock lock(mutex_);
  next_calibration_ = Clock::now() + calibration_interval_;
  calibration_interval_ *= 4;
  calibrated_ = true;
}

std::optional<Decision> SortEngine::warm_up() {
  if (runtime_.options().mode == Mode::kOff) return Decision{Reason::kDisabled};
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
