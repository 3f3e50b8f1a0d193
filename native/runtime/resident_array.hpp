#pragma once

#include <cstddef>

#include "runtime/runtime.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// Device memory that outlives a call. It counts towards the cap, and starts with no set contents.
///
/// Each operation is complete when it returns. One that throws DeviceError may have done any part
/// of its work.
class ResidentArray : Immovable {
 public:
  /// Kernels may read and write this much past the last element.
  static constexpr std::size_t kSlack = 16;

  ResidentArray(GpuContext& context, std::size_t bytes);

  /// Aligned to kDeviceAlignment.
  [[nodiscard]] DevicePointer data() const { return block_.memory().data(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] int device_index() const { return context_.device().index(); }

  void clear();
  /// These two copy all of the host's array, to or from `offset` in this one.
  void write(std::size_t offset, HostArray& from);
  void read(std::size_t offset, HostArray& to) const;

 private:
  GpuContext& context_;
  const std::size_t bytes_;
  const MemoryPool::Block block_;
};

}  // namespace offload
