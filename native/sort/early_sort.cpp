#include "sort/early_sort.hpp"

#include "device/units.hpp"

namespace offload {
namespace {

// The late keys are then still enough to be copied in pieces of whole tiles.
constexpr std::size_t kLeastStartedEarly = 64 * kMiB;
// Sorting these takes about as long as uploading the rest.
constexpr std::size_t kEarlyTenths = 7;

kernels::Keys part_of(const SortJob& job, KeyCode code, DevicePointer start, std::size_t bytes) {
  return {start, static_cast<Index>(bytes / job.type.width), job.type.width, code};
}

}  // namespace

bool EarlySort::suits(const SortJob& job) {
  return job.operation == Operation::kSort && job.type.width >= sizeof(std::uint32_t) &&
         job.bytes() >= kLeastStartedEarly;
}

EarlySort::EarlySort(std::span<std::byte> memory, const SortJob& job, KeyCode code)
    : keys_(memory.data()),
      spare_(keys_ + round_up(job.bytes(), kDeviceAlignment)),
      scratch_{spare_ + (spare_ - keys_),
               memory.size() - 2 * round_up(job.bytes(), kDeviceAlignment)},
      early_(part_of(job, code, keys_, round_up(job.bytes() / 10 * kEarlyTenths, kMiB))),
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
