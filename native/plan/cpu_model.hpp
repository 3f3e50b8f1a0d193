#pragma once

#include <cstdint>

#include "device/units.hpp"
#include "plan/sort_job.hpp"

namespace offload {

/// The CPU sort that the GPU has to beat.
enum class CpuSort : std::uint8_t {
  kJdkScalar,
  kJdkAvx2,    ///< JDK 22 and later: vectorised for int and float.
  kJdkAvx512,  ///< Vectorised for long and double too.
  kVqsort,
};

/// The job's time on a fast current core. It errs low, which keeps doubtful jobs on the CPU; the
/// planner corrects it with the times that it sees on this host.
Nanos best_case_cpu_time(CpuSort sort, const SortJob& job);

}  // namespace offload
