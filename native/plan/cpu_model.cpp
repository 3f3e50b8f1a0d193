#include "plan/cpu_model.hpp"

#include <algorithm>
#include <cmath>

namespace offload {
namespace {

// All times are in nanoseconds.

constexpr std::size_t kJdkMostShortsCompared = 1750;
constexpr std::size_t kJdkLeastParallel = 4096;
constexpr double kCallOverhead = 10;
/// Waking a pool's threads for one stage of a sort, and waiting for the last of them.
constexpr double kForkAndJoin = 20'000;
constexpr double kMergeStep = 0.7;
constexpr double kClearingPerByte = 0.03;

/// Keys of one or two bytes are counted, and the table of counts is then walked.
double counting_sort(const SortJob& job) {
  const auto count = static_cast<double>(job.count);
  const double table = job.type.width == 1 ? 256 : 65536;
  const bool many_values = job.shape != Shape::kRepeats && job.shape != Shape::kFewValues &&
                           job.shape != Shape::kConstant;
  const double mispredictions = many_values ? std::min(count, table) : 0;
  // In a run of one value, each increment waits for the one before.
  const bool runs = job.shape != Shape::kRandom && job.shape != Shape::kRepeats;
  return (runs ? 0.7 : 0.4) * count + 0.45 * table + 4 * mispredictions;
}

/// One partitioning step of a quicksort, for one key.
double partition_step(CpuSort sort, KeyType type) {
  const bool wide = type.width == 8;
  if (sort == CpuSort::kVqsort) return wide ? 0.4 : 0.2;
  if (sort == CpuSort::kJdkAvx512 && type.width >= 4) return wide ? 0.8 : 0.4;
  if (sort == CpuSort::kJdkAvx2 && type.width == 4) return 0.55;
  return 3.5;
}

double quicksort(CpuSort sort, const SortJob& job) {
  const double step = partition_step(sort, job.type);
  // Floats take an extra pass, for NaNs and zeros.
  double per_key =
      (job.type.width == 8 ? 0.3 : 0.22) + (job.type.kind == KeyType::Kind::kFloat ? 0.7 : 0);
  switch (job.shape) {
    case Shape::kRandom:
      per_key += step * std::log2(static_cast<double>(job.count));
      break;
    case Shape::kRepeats:
      per_key += 2 * step;
      break;
    case Shape::kFewValues:
      per_key += step;
      break;
    case Shape::kLongRuns:
      per_key += 2.5;
      break;
    case Shape::kDescending:
      per_key += 0.4;
      break;
    case Shape::kAscending:
    case Shape::kConstant:
      break;
  }
  return per_key * static_cast<double>(job.count);
}

double plain_sort(CpuSort sort, const SortJob& job) {
  const bool counted =
      job.type.width == 1 ||
      (job.type.width == 2 && (sort == CpuSort::kVqsort || job.count > kJdkMostShortsCompared));
  return counted ? counting_sort(job) : quicksort(sort, job);
}

/// With eight threads or more, parallelSort cuts the keys into parts without a look at them, and
/// merges those in this many rounds. So even sorted keys are all moved, by several threads.
int merge_rounds(const SortJob& job) {
  int rounds = 0;
  for (std::size_t threads = job.cpu_threads / 8, parts = job.count / kJdkLeastParallel / 4;
       threads > 0 && parts > 0; threads /= 8, parts /= 4) {
    rounds += 2;
  }
  return rounds;
}

double parallel_sort(CpuSort sort, const SortJob& job) {
  const double alone = plain_sort(sort, job);
  const int rounds = merge_rounds(job);
  const bool ordered = job.shape >= Shape::kDescending;
  if (job.count <= kJdkLeastParallel || (ordered && rounds == 0)) return alone;

  // Each stage starts on one thread, so on average about half of them are at work.
  const std::size_t threads = std::min<std::size_t>(job.cpu_threads, job.count / kJdkLeastParallel);
  const double speedup = std::max(1.0, static_cast<double>(threads) / 2);
  const double merging = rounds * kMergeStep * static_cast<double>(job.count);
  const double buffer = rounds > 0 ? kClearingPerByte * static_cast<double>(job.bytes()) : 0;
  return (alone + merging) / speedup + buffer + (1 + rounds) * kForkAndJoin;
}

/// Each key is packed with its index into 64 bits, so no two are equal.
double argsort(CpuSort sort, const SortJob& job) {
  const Shape shape = job.shape < Shape::kLongRuns ? Shape::kRandom : job.shape;
  return quicksort(sort, {KeyType::of<std::int64_t>(), job.count, shape}) +
         static_cast<double>(job.count);
}

double segmented_sort(CpuSort sort, const SortJob& job) {
  const SortJob segment{job.type, divide_up(job.count, job.parts), job.shape};
  return static_cast<double>(job.parts) *
         (kCallOverhead + std::min(plain_sort(sort, segment), quicksort(sort, segment)));
}

double any_job(CpuSort sort, const SortJob& job) {
  const auto count = static_cast<double>(job.count);
  switch (job.operation) {
    case Operation::kSort:
      break;
    case Operation::kArgsort:
      return argsort(sort, job);
    case Operation::kSortPairs:
      return argsort(sort, job) + 2 * count;
    case Operation::kSortSegments:
    case Operation::kSortRows:
      return segmented_sort(sort, job);
    case Operation::kTopK:
      return 0.4 * count + quicksort(sort, {job.type, job.parts, job.shape});
    case Operation::kSelect:
      return std::min(1.5 * count * static_cast<double>(job.parts), count + plain_sort(sort, job));
  }
  return job.cpu_threads > 1 ? parallel_sort(sort, job) : plain_sort(sort, job);
}

}  // namespace

Nanos best_case_cpu_time(CpuSort sort, const SortJob& job) { return Nanos(any_job(sort, job)); }

}  // namespace offload
