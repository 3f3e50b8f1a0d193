// Runs any job on a device, whole or in pieces.
#pragma once

#include <cstddef>

#include "offload/decision.hpp"
#include "runtime/gpu_context.hpp"
#include "sort/sort_data.hpp"

namespace offload {

/// Merging takes a transfer for each pair of pieces, and with more those outweigh the rest.
inline constexpr std::size_t kMostPieces = 128;

/// How a job is cut up to fit.
struct Division {
  std::size_t pieces;
  std::size_t piece_keys;
  Footprint footprint;
};

/// Less than this much device memory cannot serve the job. Needs no device.
std::size_t least_device_bytes(const SortJob& job);

/// For the memory that is free now. Throws DeviceError if that is too little.
Division divide(GpuContext& context, const SortJob& job);

struct GpuRun {
  Phases phases;
  std::size_t pieces = 0;
};

/// Takes 1 to kMaxDeviceKeys keys. If it throws, the CPU gets the job's right result from the
/// arrays as they then are; after a job in one piece, the keys and values are as they were.
GpuRun gpu_sort(GpuContext& context, const SortJob& job, const SortData& data);

}  // namespace offload
