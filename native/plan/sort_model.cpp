#include "plan/sort_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "plan/tuning.hpp"

namespace offload {
namespace {

std::uint64_t history_key(const SortJob& job) {
  const auto byte = [](auto value) { return static_cast<std::uint8_t>(value); };
  return std::bit_cast<std::uint64_t>(std::array{
      byte(2 * std::log2(static_cast<double>(job.count))), byte(job.shape), byte(job.type.kind),
      job.type.width, byte(job.operation), byte(std::bit_width(job.parts)), byte(job.value_width),
      byte(job.cpu_threads > 1)});
}

/// The first count, in steps of an eighth, for which `holds` is true.
template <class Predicate>
std::optional<std::size_t> first_count(const Predicate& holds) {
  constexpr std::size_t kLargest = std::numeric_limits<std::int32_t>::max();
  for (std::size_t count = tuning::kSmallestCandidate; count <= kLargest; count += count / 8) {
    if (holds(count)) return count;
  }
  return std::nullopt;
}

}  // namespace

void SortModel::set_gpu_model(GpuModel model) {
  gpu_model_ = std::move(model);
  for (auto& [key, history] : histories_) history.gpu = {};
}

Verdict SortModel::estimate(const SortJob& job, const History& history) const {
  // The CPU's best time against the GPU's typical one: noise then favours the CPU.
  double correction = history.cpu.best();
  // Cold code gets quicker only if it keeps its calls.
  if (history.slow_spell < tuning::kLongestColdSpell)
    correction = std::min(correction, tuning::kMostCpuCorrection);
  const Nanos cpu = best_case_cpu_time(cpu_sort_, job) * correction;
  const Nanos gpu = gpu_model_.time(job) * history.gpu.typical();
  return {gpu < cpu ? Reason::kFaster : Reason::kCpuFaster, cpu, gpu};
}

Verdict SortModel::choose(const SortJob& job, unsigned calls_on_gpu) {
  History& history = histories_[history_key(job)];
  Verdict verdict = estimate(job, history);
  verdict.gpu *= 1 + calls_on_gpu;

  if (verdict.gpu >= verdict.cpu) {
    verdict.reason = Reason::kCpuFaster;
    // What slowed the GPU may have passed, so in time the model gets its say again.
    if (++history.calls_since_gpu * verdict.cpu > tuning::kSortRetryFactor * verdict.gpu)
      history.gpu = {};
    return verdict;
  }
  history.calls_since_gpu = 0;

  const Nanos best_cpu = std::min(verdict.cpu, best_case_cpu_time(cpu_sort_, job));
  const bool unproven = history.cpu.size() < tuning::kCpuTimesNeeded;
  const bool stale =
      ++history.calls_since_cpu * verdict.gpu > tuning::kSortRetryFactor * verdict.cpu;
  if (best_cpu < tuning::kSureWin * verdict.gpu && (unproven || stale)) {
    verdict.reason = Reason::kMeasuring;
    history.calls_since_cpu = 0;
  }
  return verdict;
}

void SortModel::record_cpu_time(const SortJob& job, Nanos time) {
  History& history = histories_[history_key(job)];
  const double correction = time / best_case_cpu_time(cpu_sort_, job);
  history.cpu.add(correction);
  history.slow_spell =
      correction > tuning::kMostCpuCorrection ? history.slow_spell + time : Nanos{};
}

void SortModel::record_gpu_time(const SortJob& job, Nanos time) {
  histories_[history_key(job)].gpu.add(time / gpu_model_.time(job));
}

std::optional<std::size_t> SortModel::threshold(KeyType type) const {
  return first_count([&](std::size_t count) {
    const SortJob job{type, count};
    const auto known = histories_.find(history_key(job));
    return estimate(job, known == histories_.end() ? History{} : known->second).reason ==
           Reason::kFaster;
  });
}

std::optional<std::size_t> SortModel::floor(SortJob job) const {
  return first_count([&](std::size_t count) {
    job.count = count;
    return best_case_gpu_time(job) <
           tuning::kMostCpuCorrection * best_case_cpu_time(cpu_sort_, job);
  });
}

std::optional<std::size_t> SortModel::least_to_repay(Nanos wait, SortJob job) const {
  const auto repays = [&](std::size_t count) {
    job.count = count;
    return estimate(job, {}).repays(wait);
  };
  std::optional<std::size_t> least = first_count(repays);
  // That may be an eighth too many.
  while (least && repays(*least - *least / 256 - 1)) *least -= *least / 256 + 1;
  return least;
}

}  // namespace offload
