#pragma once

#include <cstddef>
#include <map>

#include "device/units.hpp"
#include "plan/sort_job.hpp"

namespace offload {

/// The job's time on the fastest card and link.
Nanos best_case_gpu_time(const SortJob& job);

/// The time of a job that is cut up to fit, from the time that it would take in one piece.
Nanos time_in_pieces(const SortJob& job, Nanos whole, std::size_t pieces);

/// The time of a whole GPU sort, host array to host array, with the pools warm. Its points are
/// measured through the real pipeline, so they reflect this host's link, cores and card. They are
/// of plain sorts; other jobs are scaled from those.
class GpuModel {
 public:
  void add_point(std::size_t width, std::size_t count, Nanos time);
  [[nodiscard]] Nanos time(const SortJob& job) const;

 private:
  [[nodiscard]] Nanos plain_time(const SortJob& job) const;

  /// By key width, then by count.
  std::map<std::size_t, std::map<std::size_t, Nanos>> curves_;
};

}  // namespace offload
