#include <algorithm>
#include <array>
#include <utility>

#include "elementwise/chunked_run.hpp"
#include "elementwise/chunks.hpp"
#include "elementwise/expression_kernels.hpp"

namespace offload {
namespace chunked {
namespace {

/// The device memory for all the passes of a fold of `count` values.
std::size_t pass_bytes(std::size_t count, std::size_t width) {
  std::size_t values = 0;
  while ((count = divide_up(count, kFoldWidth)) > 1) values += count;
  return round_up(values * width, kDeviceAlignment);
}

class Fold {
 public:
  Fold(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
       detail::Output total)
      : context_(context),
        fold_elements_(entry_of(module, "fold_elements")),
        fold_totals_(entry_of(module, "fold_totals")),
        inputs_(inputs),
        total_(total),
        chunks_(choose_chunks(context, inputs.front().count(),
                              std::max(inputs.front().width(), inputs.back().width()),
                              [&](const Chunks& chunks) { return device_bytes(chunks); })),
        workspace_(context, {device_bytes(chunks_),
                             chunks_.slots() * chunk_bytes(chunks_) + os::kPageBytes}),
        device_(workspace_) {}

  void run() {
    DevicePointer chunk_totals = device_.take(totals_bytes(chunks_));
    fold_chunks(chunk_totals);

    // The initial value, the total of the elements, and the result.
    const std::size_t width = total_.width();
    DevicePointer last = device_.take(kDeviceAlignment);
    const std::span pinned = workspace_.take_pinned(width);
    Queue& queue = workspace_.queue();
    std::ranges::copy(total_.bytes, pinned.begin());
    queue.upload(pinned, last);
    queue_passes(queue, fold_totals_, {chunk_totals}, chunks_.count(),
                 device_.take(pass_bytes(chunks_.count(), width)), last + width);
    queue_fold(queue, fold_totals_, last, nullptr, last + 2 * width, 2);
    queue.download(last + 2 * width, pinned);
    wait_for(queue, queue.mark());
    std::ranges::copy(pinned, total_.bytes.begin());
  }

 private:
  using Operands = std::array<DevicePointer, 2>;

  struct Slot {
    std::array<std::span<std::byte>, 2> staging;
    Operands elements{};
    DevicePointer passes = nullptr;
  };

  [[nodiscard]] std::size_t chunk_bytes(const Chunks& chunks) const {
    std::size_t bytes = 0;
    for (const detail::Input& input : inputs_) bytes += chunks.size * input.width();
    return bytes;
  }
  [[nodiscard]] std::size_t totals_bytes(const Chunks& chunks) const {
    return round_up(chunks.count() * total_.width(), kDeviceAlignment);
  }
  [[nodiscard]] std::size_t device_bytes(const Chunks& chunks) const {
    return chunks.slots() * (chunk_bytes(chunks) + pass_bytes(chunks.size, total_.width())) +
           totals_bytes(chunks) + pass_bytes(chunks.count(), total_.width()) + kDeviceAlignment;
  }

  /// Returns when the total of every chunk is in place.
  void fold_chunks(DevicePointer totals) {
    std::array<Slot, ShardFlow::kSlots> slots;
    for (Slot& slot : std::span(slots).first(chunks_.slots())) {
      for (std::size_t input = 0; input < inputs_.size(); ++input) {
        slot.staging.at(input) = workspace_.take_pinned(chunks_.size * inputs_[input].width());
        slot.elements.at(input) = device_.take(chunks_.size * inputs_[input].width());
      }
      slot.passes = device_.take(pass_bytes(chunks_.size, total_.width()));
    }
    const auto start = [&](Queue& queue, std::size_t chunk) {
      const Slot& slot = slots.at(ShardFlow::slot_of(chunk));
      Fence uploaded = 0;
      for (std::size_t input = 0; input < inputs_.size(); ++input) {
        uploaded = send(context_, queue, chunks_.part(inputs_[input], chunk),
                        slot.staging.at(input), slot.elements.at(input));
      }
      queue_passes(queue, fold_elements_, slot.elements, chunks_.length(chunk), slot.passes,
                   totals + chunk * total_.width());
      return uploaded;
    };
    ShardFlow flow(workspace_, chunks_.count(), {.start = start});
    flow.run();
    flow.drain();
  }

  /// Folds `count` values into the one at `total`.
  void queue_passes(Queue& queue, const Entry& first_pass, Operands values, std::size_t count,
                    DevicePointer passes, DevicePointer total) const {
    const Entry* entry = &first_pass;
    for (; count > kFoldWidth; entry = &fold_totals_) {
      queue_fold(queue, *entry, values[0], values[1], passes, count);
      count = divide_up(count, kFoldWidth);
      values = {std::exchange(passes, passes + count * total_.width())};
    }
    queue_fold(queue, *entry, values[0], values[1], total, count);
  }

  GpuContext& context_;
  const Entry& fold_elements_;
  const Entry& fold_totals_;
  const std::span<const detail::Input> inputs_;
  const detail::Output total_;
  const Chunks chunks_;
  GpuContext::Workspace workspace_;
  DeviceParts device_;
};

}  // namespace
}  // namespace chunked

void run_fold(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
              detail::Output total) {
  if (inputs.front().count() > 0) chunked::Fold(context, module, inputs, total).run();
}

}  // namespace offload
