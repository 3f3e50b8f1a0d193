#include "plan/cpu_model.hpp"

#include <algorithm>
#include <cmath>

namespace offload {
namespace {

// All times are in nanoseconds.

constexpr std::size_t kJdkMostShortsCompared = 1750;
constexpr std::size_t kJdkLeastParallel = 4096;
constexpr double kCallOverhead = 10;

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

/// parallelSort looks for runs on one thread, and spends about half its time merging the parts.
double parallel_speedup(const SortJob& job) {
  if (job.shape >= Shape::kDescending) return 1;
  const std::size_t parts = std::min<std::size_t>(job.cpu_threads, job.count / kJdkLeastParallel);
  return std::max(1.0, static_cast<double>(parts) / 2);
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
  return plain_sort(sort, job) / parallel_speedup(job);
}

}  // namespace

Nanos best_case_cpu_time(CpuSort sort, const SortJob& job) { return Nanos(any_job(sort, job)); }

}  // namespace offload
