// The kernels and the device memory that make up each operation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "device/device.hpp"
#include "plan/sort_job.hpp"
#include "profile/work.hpp"
#include "sort/sort_data.hpp"

namespace offload {

/// Queues the upload of one column of SortJob::input_bytes. Returns the bits in which its elements
/// may differ.
using Fetch = std::function<std::uint64_t(std::size_t column, DevicePointer to)>;

/// What `queue_steps` needs for this job, or for one that differs only in being smaller.
std::size_t device_bytes(Device& device, const SortJob& job, DevicePointer resident_keys = nullptr);

/// Queues the job's kernels, and fetches each input just before it is needed. Returns where the
/// columns of SortJob::output_bytes will be. Of `data` it reads no array.
Columns<DevicePointer> queue_steps(Device& device, Queue& queue, std::span<std::byte> memory,
                                   const SortJob& job, const SortData& data, const Fetch& fetch);

/// How a profiler is told of the job.
profile::Work work_of(const SortJob& job);

}  // namespace offload
