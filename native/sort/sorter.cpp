#include <utility>

#include "offload/devices.hpp"
#include "offload/sort.hpp"
#include "plan/tuning.hpp"
#include "sort/cpu_sort.hpp"
#include "sort/request_check.hpp"
#include "sort/standalone_sorts.hpp"

namespace offload {

Sorter::Sorter(const Options& options)
    : Sorter(std::make_unique<StandaloneSorts>(options, CpuSort::kVqsort, cuda_platform())) {}
Sorter::Sorter(std::unique_ptr<StandaloneSorts> sorts) : sorts_(std::move(sorts)) {}
Sorter::Sorter(Sorter&&) noexcept = default;
Sorter::~Sorter() { discard(std::move(sorts_)); }

Sorter& Sorter::operator=(Sorter&& other) noexcept {
  discard(std::exchange(sorts_, std::exchange(other.sorts_, nullptr)));
  return *this;
}

Decision Sorter::run(detail::Request request) {
  SortEngine& engine = sorts_->engine();
  SortJob job = checked_job(request);
  if (job.count >= tuning::kSmallestCandidate && engine.by_cost()) {
    job.shape = sample_shape(job.type, request.keys);
  }
  Decision decision = engine.plan(job);
  if (decision.on_gpu()) {
    SpanArray keys(request.keys);
    SpanArray values(request.values);
    SpanArray result(request.result);
    decision = engine.run(job, std::move(decision),
                          {.keys = job.in_place() ? &result : &keys,
                           .values = job.value_width > 0 ? &values : nullptr,
                           .result = job.in_place() ? nullptr : &result,
                           .positions = request.positions,
                           .order = request.order,
                           .byte_order = request.byte_order});
  }
  const bool estimated = decision.estimates.cpu_ms > 0;
  if (!decision.on_gpu()) {
    const auto start = estimated ? Clock::now() : Clock::time_point();
    run_on_cpu(job, request);
    if (estimated) engine.record_cpu_time(job, Clock::now() - start);
  }
  if (estimated) sorts_->count_towards_warm_up(job);
  return decision;
}

bool Sorter::warm_up() { return !sorts_->engine().warm_up(); }

Sorter& default_sorter() {
  // Never destroyed: other threads may still be sorting when the process exits.
  static auto* const sorter = new Sorter();
  return *sorter;
}

std::vector<DeviceInfo> devices() { return visible_devices(*cuda_platform()); }

}  // namespace offload
