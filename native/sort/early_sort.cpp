#include "sort/early_sort.hpp"

#include <algorithm>

#include "device/units.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

kernels::Keys part_of(const SortJob& job, KeyCode code, DevicePointer start, std::size_t bytes) {
  return {start, static_cast<Index>(bytes / job.type.width), job.type.width, code};
}

/// The keys have one buffer and the spare another, and the scratch follows.
std::size_t buffer_bytes(const SortJob& job) { return round_up(job.bytes(), kDeviceAlignment); }

}  // namespace

bool EarlySort::suits(const SortJob& job) {
  return job.operation == Operation::kSort && job.type.width >= sizeof(std::uint32_t) &&
         job.bytes() >= tuning::kLeastStartedEarly;
}

std::size_t EarlySort::device_bytes(Device& device, const SortJob& job) {
  const kernels::Keys all = part_of(job, {}, nullptr, job.bytes());
  const kernels::Keys none = part_of(job, {}, nullptr, 0);
  const std::size_t scratch = std::max(device.scratch_bytes(kernels::Sort{all, nullptr}),
                                       device.scratch_bytes(kernels::Merge{all, none, nullptr}));
  return 2 * buffer_bytes(job) + round_up(scratch, kDeviceAlignment);
}

EarlySort::EarlySort(std::span<std::byte> memory, const SortJob& job, KeyCode code)
    : keys_(memory.data()),
      spare_(keys_ + buffer_bytes(job)),
      scratch_{spare_ + buffer_bytes(job), memory.size() - 2 * buffer_bytes(job)},
      early_(part_of(job, code, keys_, round_up(job.bytes() / 10 * tuning::kEarlyTenths, kMiB))),
      late_(part_of(job, code, keys_ + early_bytes(), job.bytes() - early_bytes())) {}

void EarlySort::queue_early(Queue& queue, std::uint64_t varying_bits) {
  sort(queue, early_, varying_bits);
}

DevicePointer EarlySort::queue_rest(Queue& queue, std::uint64_t varying_bits) {
  sort(queue, late_, varying_bits);
  // Each pass of a sort changes buffer, and the late keys may have taken more of them.
  if (DevicePointer beside_early = early_.data + early_bytes(); late_.data != beside_early) {
    queue.copy(late_.data, beside_early, late_.count * late_.width);
    late_.data = beside_early;
  }
  return queue.launch(
      kernels::Merge{early_, late_, early_.data == keys_ ? spare_ : keys_, scratch_});
}

void EarlySort::sort(Queue& queue, kernels::Keys& part, std::uint64_t varying_bits) {
  part.varying_bits = varying_bits;
  part.data = queue.launch(kernels::Sort{.keys = part,
                                         .spare = spare_ + (part.data - keys_),
                                         .leaves_codes = true,
                                         .scratch = scratch_});
}

}  // namespace offload
