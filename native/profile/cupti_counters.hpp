#pragma once

#include <cuda.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include <cstdint>
#include <vector>

#include "profile/instruments.hpp"

namespace offload::profile {

/// One device's hardware counters. They are chosen to fit in one pass, so no kernel is replayed.
/// Its context must be current. It is never destroyed, since CUDA may be gone by then.
class CuptiCounters : Immovable {
 public:
  /// Takes most of a second.
  CuptiCounters(int device, CUcontext context);

  void start();
  std::vector<Instruments::Counted> stop();

 private:
  void choose_counters(int device, CUcontext context);
  Instruments::Counted evaluate(std::size_t kernel);

  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> configuration_;
  std::vector<std::uint8_t> data_;
};

}  // namespace offload::profile
