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
  /// For kSortPairs.
  HostArray* values = nullptr;
  /// For the jobs that do not work in place.
  HostArray* result = nullptr;
  /// The ranks; or the offsets in order, of which the first stands for the first key.
  std::span<const Index> positions{};
  Order order = Order::kAscending;
  std::endian byte_order = std::endian::native;

  /// Where the columns of SortJob::output_bytes go.
  [[nodiscard]] Columns<HostArray*> outputs() const {
    return {result != nullptr ? result : keys, values};
  }
};

constexpr KeyCode key_code(const SortJob& job, Order order, std::endian byte_order) {
  const bool stable =
      job.operation == Operation::kArgsort || job.operation == Operation::kSortPairs;
  return {.map = key_map(job.type),
          .descending = order == Order::kDescending,
          .swapped = byte_order != std::endian::native,
          .nans_equal = stable};
}

}  // namespace offload
