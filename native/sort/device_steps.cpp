#include "sort/device_steps.hpp"

#include <algorithm>
#include <optional>

#include "device/units.hpp"

namespace offload {
namespace {

/// Puts a job together. With no queue it only adds up the memory, so the two cannot disagree.
class Steps {
 public:
  struct Target {
    Queue& queue;
    std::span<std::byte> memory;
    const Fetch& fetch;
  };

  Steps(Device& device, const SortJob& job, const Target* target)
      : device_(device), job_(job), target_(target) {}

  Columns<DevicePointer> compose(const SortData& data) {
    kernels::Keys keys{data.resident_keys, static_cast<Index>(job_.count), job_.type.width,
                       key_code(job_, data.order, data.byte_order)};
    if (keys.data == nullptr || overwrites_keys()) {
      keys.data = take(job_.bytes());
      keys.varying_bits = fetch(0, keys.data);
    }
    const auto parts = static_cast<Index>(job_.parts);
    switch (job_.operation) {
      case Operation::kSort:
        return {sort(keys)};
      case Operation::kTopK:
        if (job_.selects_indices()) return select_with_indices(keys, parts);
        return {sort({select(keys, parts - 1, true), parts, keys.width, keys.code})};
      case Operation::kSelect:
        if (parts > 1) return {gather_ranks(sort(keys))};
        return {select(keys, data.positions.empty() ? 0 : data.positions[0], false)};
      case Operation::kSortSegments:
      case Operation::kSortRows: {
        const kernels::Segments segments{second_input(), parts};
        if (job_.longest_segment > kernels::Sort::kLongestSegment) return rearrange(keys, segments);
        return {sort(keys, segments)};
      }
      default:
        return rearrange(keys, {});
    }
  }

  [[nodiscard]] std::size_t bytes_taken() const { return taken_; }

 private:
  [[nodiscard]] bool overwrites_keys() const {
    return job_.operation == Operation::kSelect
               ? job_.parts > 1
               : job_.in_place() && job_.operation != Operation::kSortPairs;
  }

  DevicePointer sort(const kernels::Keys& keys, kernels::Segments segments = {}) {
    return run(kernels::Sort{keys, take(keys.count * keys.width), segments});
  }

  DevicePointer select(const kernels::Keys& keys, Index rank, bool with_earlier) {
    return run(kernels::Selection{keys, rank, with_earlier, take(job_.output_bytes()[0])});
  }

  Columns<DevicePointer> select_with_indices(const kernels::Keys& keys, Index count) {
    DevicePointer indices = run(kernels::IndexSelection{keys, count, take(count * sizeof(Index))});
    DevicePointer chosen =
        run(kernels::Gather{keys.data, indices, count, keys.width, take(count * keys.width)});
    return rearrange({chosen, count, keys.width, keys.code}, {}, indices);
  }

  DevicePointer gather_ranks(DevicePointer sorted) {
    return run(kernels::Gather{sorted, second_input(), static_cast<Index>(job_.parts),
                               job_.type.width, take(job_.output_bytes()[0])});
  }

  /// Finds the stable permutation, and moves the keys and values by it if the job does. Values that
  /// are not given are fetched.
  Columns<DevicePointer> rearrange(const kernels::Keys& keys, kernels::Segments segments,
                                   std::optional<DevicePointer> values = {}) {
    // The gathers write over the codes, which are spent by then.
    const std::size_t code_width = kernels::Permutation::code_width(keys.width);
    const kernels::Permutation permutation{
        keys,
        {take(keys.count * code_width), take(keys.count * std::max(code_width, job_.value_width))},
        {take(keys.count * sizeof(Index)), take(keys.count * sizeof(Index))},
        segments};
    DevicePointer indices = run(permutation);
    if (job_.operation == Operation::kArgsort) return {indices};
    DevicePointer sorted_keys =
        run(kernels::Gather{keys.data, indices, keys.count, keys.width, permutation.codes[0]});
    if (job_.value_width == 0) return {sorted_keys};
    // The host stages the values while the device sorts the keys.
    return {sorted_keys, run(kernels::Gather{values ? *values : second_input(), indices, keys.count,
                                             job_.value_width, permutation.codes[1]})};
  }

  DevicePointer take(std::size_t bytes) {
    const std::size_t start = taken_;
    taken_ += round_up(bytes, kDeviceAlignment);
    if (target_ == nullptr) return nullptr;
    if (taken_ > target_->memory.size()) {
      throw DeviceError(Reason::kDeviceMemory, "a piece needs more GPU memory than was set aside");
    }
    return target_->memory.subspan(start).data();
  }

  std::uint64_t fetch(std::size_t column, DevicePointer to) {
    return target_ == nullptr ? kernels::kAllBits : target_->fetch(column, to);
  }

  DevicePointer second_input() {
    DevicePointer buffer = take(job_.input_bytes()[1]);
    fetch(1, buffer);
    return buffer;
  }

  template <class Kernel>
  DevicePointer run(Kernel kernel) {
    const std::size_t bytes = device_.scratch_bytes(kernel);
    kernel.scratch = {take(bytes), bytes};
    return target_ == nullptr ? nullptr : target_->queue.launch(kernel);
  }

  Device& device_;
  const SortJob& job_;
  const Target* target_;
  std::size_t taken_ = 0;
};

}  // namespace

std::size_t device_bytes(Device& device, const SortJob& job, DevicePointer resident_keys) {
  Steps steps(device, job, nullptr);
  steps.compose({.keys = nullptr, .resident_keys = resident_keys});
  return steps.bytes_taken();
}

Columns<DevicePointer> queue_steps(Device& device, Queue& queue, std::span<std::byte> memory,
                                   const SortJob& job, const SortData& data, const Fetch& fetch) {
  const Steps::Target target{queue, memory, fetch};
  return Steps(device, job, &target).compose(data);
}

profile::Work work_of(const SortJob& job) {
  // Each pass of a plain radix sort reads and writes all the keys.
  return {.name = "sort",
          .has_kernels = true,
          .main_kernel = job.operation == Operation::kSort ? "DeviceRadixSortOnesweepKernel" : "",
          .array_bytes = 2 * job.bytes()};
}

}  // namespace offload
