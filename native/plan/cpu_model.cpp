#include "plan/cpu_model.hpp"

#include <algorithm>
#include <cmath>

namespace offload {
namespace {

// All times are in nanoseconds.

constexpr std::size_t kJdkMostShortsCompared = 1750;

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

}  // namespace

Nanos best_case_cpu_time(CpuSort sort, const SortJob& job) {
  const bool counted =
      job.type.width == 1 ||
      (job.type.width == 2 && (sort == CpuSort::kVqsort || job.count > kJdkMostShortsCompared));
  return Nanos(counted ? counting_sort(job) : quicksort(sort, job));
}

}  // namespace offload
