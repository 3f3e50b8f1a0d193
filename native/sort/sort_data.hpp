#pragma once

#include <bit>
#include <span>

#include "device/device.hpp"
#include "plan/sort_job.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// The arrays of a SortJob, whose sizes must agree with it.
struct SortData {
  HostArray* keys;
  /// For kSortPairs; or the indices that a kTopK fills.
  HostArray* values = nullptr;
  /// For the jobs that do not work in place.
  HostArray* result = nullptr;
  /// The ranks; or the offsets in order, of which the first stands for the first key.
  std::span<const Index> positions{};
  Order order = Order::kAscending;
  std::endian byte_order = std::endian::native;
  /// Keys that are on the device already, and are fetched only if a kernel would overwrite them.
  DevicePointer resident_keys = nullptr;

  /// Where the columns of SortJob::output_bytes go.
  [[nodiscard]] Columns<HostArray*> outputs() const {
    return {result != nullptr ? result : keys, values};
  }
};

constexpr KeyCode key_code(const SortJob& job, Order order, std::endian byte_order) {
  const bool stable = job.operation == Operation::kArgsort || job.value_width > 0;
  return {.map = key_map(job.type),
          .descending = order == Order::kDescending,
          .swapped = byte_order != std::endian::native,
          .nans_equal = stable};
}

}  // namespace offload
