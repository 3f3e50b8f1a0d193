// A large sort that starts before its upload has ended. The device sorts most of the keys while the
// rest arrive, so that only those, and one merge, are left for afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/device.hpp"
#include "plan/sort_job.hpp"

namespace offload {

class EarlySort {
 public:
  static bool suits(const SortJob& job);
  /// What `memory` must hold. It is also enough for `queue_steps`.
  static std::size_t device_bytes(Device& device, const SortJob& job);

  EarlySort(std::span<std::byte> memory, const SortJob& job, KeyCode code);

  /// Where the keys must be uploaded.
  [[nodiscard]] DevicePointer keys() const { return keys_; }
  /// A whole number of MiB.
  [[nodiscard]] std::size_t early_bytes() const { return early_.count * early_.width; }

  void queue_early(Queue& queue, std::uint64_t varying_bits);
  /// Takes the same queue. Returns where the sorted keys will be.
  DevicePointer queue_rest(Queue& queue, std::uint64_t varying_bits);

 private:
  void sort(Queue& queue, kernels::Keys& part, std::uint64_t varying_bits);

  DevicePointer keys_;
  DevicePointer spare_;
  kernels::Scratch scratch_;
  kernels::Keys early_;
  kernels::Keys late_;
};

}  // namespace offload
