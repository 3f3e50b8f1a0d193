#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "plan/sort_job.hpp"
#include "runtime/gpu_context.hpp"
#include "transfer/narrow_array.hpp"

namespace offload {

/// Chooses the form in which one job's keys cross the link each way: narrow where that promises a
/// gain, and else as they are.
class KeyLink : Immovable {
 public:
  /// What it needs for this job, or for a smaller one.
  static Footprint footprint(const SortJob& job);

  /// Takes its pinned memory from the workspace, and the start of the device memory.
  KeyLink(GpuContext& context, GpuContext::Workspace& workspace, const SortJob& job,
          HostArray& keys);

  /// The keys as they are uploaded, and so as the staging buffer holds them.
  [[nodiscard]] HostArray& going_up() { return up_ ? *up_ : keys_; }
  /// Follows the upload of a range of them, which starts on a MiB. Queues what makes them plain
  /// keys again, and returns the bits in which they may differ.
  std::uint64_t after_upload(Queue& queue, DevicePointer keys, std::size_t offset,
                             std::size_t bytes);
  [[nodiscard]] bool narrows_result() const;
  /// Queues what gives the job's first result its form. Once that has run, it can be downloaded
  /// into the array that this returns.
  HostArray& before_download(Queue& queue, DevicePointer result, HostArray& output);

 private:
  const SortJob& job_;
  HostArray& keys_;
  const std::span<std::byte> table_up_;
  const std::span<std::byte> table_down_;
  DevicePointer device_table_;
  std::optional<NarrowArray> up_;
  std::optional<NarrowArray> down_;
};

}  // namespace offload
