#include "profile/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "device/exit_gate.hpp"

namespace offload::profile {
namespace {

constexpr std::string_view kNoKernels = "No kernels were recorded";
constexpr std::string_view kNoCounters = "No hardware counters were read";

/// CUPTI gives NaN for a counter that it could not read.
bool is_finite(const Instruments::Counted& kernel) {
  const Counters& counters = kernel.counters;
  return std::isfinite(kernel.time.count() + counters.load_requests + counters.load_sectors +
                       counters.store_requests + counters.store_sectors + counters.memory_bytes);
}

}  // namespace

thread_local Recorder::WatchedWork* Recorder::this_threads_work;

template <class Action>
bool Recorder::attempt(std::string_view loss, const Action& action) noexcept {
  try {
    try {
      action();
      return true;
    } catch (const std::runtime_error& error) {
      if (!ExitGate::closed()) log_.add(NoteRecord{fmt::format("{}: {}", loss, error.what())});
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no memory for a note either.
  }
  return false;
}

class Recorder::WatchedWork final : public Watch {
 public:
  WatchedWork(Recorder& recorder, int device, const Work& work, CallScope* call)
      : recorder_(recorder), device_(device), work_(work), call_(call) {
    const auto asked = Clock::now();
    const bool recorded =
        work.has_kernels && call != nullptr && call->id != 0 && recorder.trace(device);
    const bool due = recorded && recorder.due_for_counting(call->site, work);
    if (const std::scoped_lock in_turn(recorder.turnstile_); due) {
      alone_ = std::unique_lock(recorder.gpus_);
    } else {
      shared_ = std::shared_lock(recorder.gpus_);
    }
    if (due && recorder.counters_work_) {
      counting_ = recorder.counters_work_ =
          recorder.attempt(kNoCounters, [&] { recorder.instruments_->start_counting(device); });
    }
    if (recorded) this_threads_work = this;
    if (call != nullptr) call->profiler_time += Clock::now() - asked;
  }

  ~WatchedWork() override {
    this_threads_work = nullptr;
    if (counting_) stop_counting();
  }

  Phases finish(Clock::time_point start, const Phases& timed) noexcept override {
    if (!counting_) return timed;
    const auto end = Clock::now();
    const Nanos in_kernels = stop_counting();
    Phases phases = timed;
    if (!launches_.empty()) {
      // Each launch has waited for its kernel, and for a millisecond of the profiler's own.
      phases = {in_ms(last_launch_end_ - start - in_launches_), in_ms(in_kernels),
                in_ms(end - last_launch_end_)};
      call_->profiler_time += std::max(in_launches_ - in_kernels, Nanos::zero());
    }
    call_->profiler_time += Clock::now() - end;
    return phases;
  }

  void launching(Instruments::LaunchId launch, std::string_view symbol,
                 std::optional<int> local_bytes) {
    launch_start_ = Clock::now();
    KernelRecord known{.call = call_->id, .device = device_, .local_bytes = local_bytes};
    // With no local memory, there is nowhere to spill to.
    if (local_bytes == 0) known.spill_bytes = 0;
    if (work_.module != nullptr) known.spill_bytes = work_.module->spill_bytes(symbol);
    known.method = work_.java_methods;
    // The library's symbols are mangled.
    if (work_.module != nullptr ? symbol == work_.main_kernel
                                : !work_.main_kernel.empty() &&
                                      symbol.find(work_.main_kernel) != std::string_view::npos) {
      known.array_bytes = static_cast<std::int64_t>(work_.array_bytes / work_.main_launches);
      known.element_bytes = static_cast<int>(work_.element_bytes);
      known.reads_arrays = work_.reads_arrays;
      known.writes_arrays = work_.writes_arrays;
      known.laid_out = work_.laid_out;
    }
    if (counting_) launches_.push_back(launch);
    recorder_.log_.add_launch(launch, symbol, std::move(known), counting_);
  }

  void launched() {
    if (!launch_start_) return;
    last_launch_end_ = Clock::now();
    in_launches_ += last_launch_end_ - *launch_start_;
    launch_start_.reset();
  }

 private:
  /// Returns the kernels' time, as far as it is known.
  Nanos stop_counting() noexcept {
    counting_ = false;
    this_threads_work = nullptr;
    std::vector<Instruments::Counted> counted;
    recorder_.counters_work_ = recorder_.attempt(
        kNoCounters, [&] { counted = recorder_.instruments_->stop_counting(device_); });
    // Any other number means that another library's kernels came in between.
    if (counted.size() != std::min(launches_.size(), Instruments::kMostCounted)) counted.clear();
    if (!std::ranges::all_of(counted, is_finite)) counted.clear();

    Nanos time{};
    for (const Instruments::Counted& kernel : counted) time += kernel.time;
    recorder_.attempt(kNoKernels, [&] {
      for (std::size_t at = 0; at < launches_.size(); ++at) {
        recorder_.log_.add_counters(launches_[at], at < counted.size()
                                                       ? std::optional(counted[at].counters)
                                                       : std::nullopt);
      }
      recorder_.instruments_->flush();
    });
    return counted.empty()
               ? in_launches_
               : time * static_cast<double>(launches_.size()) / static_cast<double>(counted.size());
  }

  Recorder& recorder_;
  const int device_;
  const Work work_;
  CallScope* const call_;
  std::unique_lock<std::shared_mutex> alone_;
  std::shared_lock<std::shared_mutex> shared_;

  bool counting_ = false;
  std::vector<Instruments::LaunchId> launches_;
  std::optional<Clock::time_point> launch_start_;
  Clock::time_point last_launch_end_;
  Nanos in_launches_{};
};

std::unique_ptr<Watch> Recorder::watch(int device, const Work& work, CallScope* call) {
  return std::make_unique<WatchedWork>(*this, device, work, call);
}

void Recorder::flush() noexcept {
  if (tracing_) attempt(kNoKernels, [&] { instruments_->flush_last(); });
}

bool Recorder::trace(int device) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(tried_tracing_, true)) {
    tracing_ = attempt(kNoKernels, [&] { instruments_->start_tracing(*this); });
  }
  if (tracing_ && described_.insert(device).second) {
    attempt(kNoKernels, [&] { log_.add(instruments_->describe(device)); });
  }
  return tracing_;
}

// A counted call costs about 50 ms, so they grow rare: the first, second, fourth and so on, and any
// that is far larger than those before.
bool Recorder::due_for_counting(const std::string& site, const Work& work) {
  if (!counters_work_) return false;
  const std::scoped_lock lock(mutex_);
  Site& seen = sites_[{site, work.name}];
  const bool due = std::has_single_bit(++seen.calls) || work.array_bytes > 2 * seen.largest_counted;
  if (due) seen.largest_counted = std::max(seen.largest_counted, work.array_bytes);
  return due;
}

void Recorder::launching(Instruments::LaunchId launch, std::string_view symbol,
                         std::optional<int> local_bytes) {
  if (this_threads_work != nullptr) this_threads_work->launching(launch, symbol, local_bytes);
}

void Recorder::launched() {
  if (this_threads_work != nullptr) this_threads_work->launched();
}

void Recorder::traced(Instruments::LaunchId launch, std::string_view symbol,
                      const KernelRecord& seen) {
  log_.add_trace(launch, symbol, seen);
}

}  // namespace offload::profile
