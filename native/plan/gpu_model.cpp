#include "plan/gpu_model.hpp"

#include <iterator>

#include "plan/tuning.hpp"

namespace offload {
namespace {

/// A job's time over that of a plain sort which moves as many bytes.
double relative_cost(const SortJob& job) {
  if (job.operation == Operation::kSort) return 1;
  return job.segmented() || job.selects() ? tuning::kCostOfSegmentsOrSelection
                                          : tuning::kCostOfPairs;
}

}  // namespace

Nanos time_in_pieces(const SortJob& job, Nanos whole, std::size_t pieces) {
  if (pieces == 1) return whole;
  // Everything crosses the link twice, the second time with a transfer for each pair of pieces.
  // Each rank that is wanted takes a search of every piece.
  const std::size_t ranks = job.operation == Operation::kSelect ? job.parts : 0;
  return tuning::kCostInPieces * whole +
         tuning::kPerTransfer * static_cast<double>(pieces * (pieces + ranks));
}

Nanos best_case_gpu_time(const SortJob& job) {
  const bool one_launch = job.bytes() <= tuning::kMostBytesInOneLaunch;
  return (one_launch ? tuning::kBestLatencyOfOneLaunch : tuning::kBestLatency) +
         tuning::kBestPerByte * static_cast<double>(job.bytes());
}

void GpuModel::add_point(std::size_t width, std::size_t count, Nanos time) {
  curves_[width][count] = time;
}

Nanos GpuModel::time(const SortJob& job) const {
  std::size_t moved = 0;
  for (const std::size_t bytes : job.input_bytes()) moved += bytes;
  for (const std::size_t bytes : job.output_bytes()) moved += bytes;
  const std::size_t rows = job.operation == Operation::kSortRows ? job.parts : 0;
  return relative_cost(job) * plain_time({job.type, divide_up(moved / 2, job.type.width)}) +
         tuning::kPerSortedRow * static_cast<double>(rows);
}

Nanos GpuModel::plain_time(const SortJob& job) const {
  const auto found = curves_.find(job.type.width);
  if (found == curves_.end()) {
    return tuning::kUnmeasuredLatency +
           tuning::kUnmeasuredPerByte * static_cast<double>(job.bytes());
  }
  const auto& curve = found->second;
  const auto above = curve.lower_bound(job.count);
  if (above == curve.begin()) return above->second;

  const auto& [low_count, low_time] = *std::prev(above);
  const auto count = static_cast<double>(job.count);
  const auto low = static_cast<double>(low_count);
  if (above == curve.end()) return low_time * (count / low);
  const double fraction = (count - low) / (static_cast<double>(above->first) - low);
  return low_time + (above->second - low_time) * fraction;
}

}  // namespace offload
