#include "elementwise/chunked_run.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <stdexcept>
#include <utility>

#include "device/host_os.hpp"
#include "elementwise/expression_kernels.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

using Workspace = GpuContext::Workspace;
constexpr std::size_t kLanes = 2;
// A whole chunk fits a Download's ring, so it comes down while the caller sends up the next.
constexpr std::size_t kMostChunkBytes = 32 * kMiB;
// So that a chunk of any type is whole pages, and keeps aligned whatever lies behind it.
constexpr std::size_t kLeastChunk = os::kPageBytes;

/// An array cut into chunks of `size` elements, a power of two.
struct Chunks {
  std::size_t elements;
  std::size_t size;

  [[nodiscard]] std::size_t count() const { return divide_up(elements, size); }
  [[nodiscard]] std::size_t lanes() const { return std::min(count(), kLanes); }
  [[nodiscard]] std::size_t length(std::size_t chunk) const {
    return std::min(size, elements - chunk * size);
  }
  template <class Byte>
  [[nodiscard]] std::span<Byte> part(const detail::Column<Byte>& column, std::size_t chunk) const {
    return column.bytes.subspan(chunk * size * column.width(), length(chunk) * column.width());
  }
};

/// The largest chunks for which the device has room.
template <class DeviceBytes>
Chunks choose_chunks(const GpuContext& context, std::size_t elements, std::size_t widest,
                     const DeviceBytes& device_bytes) {
  Chunks chunks{elements,
                std::clamp(std::bit_ceil(elements), kLeastChunk, kMostChunkBytes / widest)};
  const std::size_t room = context.room_for(device_bytes(chunks));
  for (; device_bytes(chunks) > room; chunks.size /= 2) {
    if (chunks.size == kLeastChunk) throw context.lack_of_room(device_bytes(chunks));
  }
  return chunks;
}

/// Hands out a workspace's device memory, part after part.
class DeviceParts {
 public:
  explicit DeviceParts(const Workspace& workspace) : next_(workspace.device_memory().data()) {}
  DevicePointer take(std::size_t bytes) { return std::exchange(next_, next_ + bytes); }

 private:
  DevicePointer next_;
};

const Entry& entry_of(Module& module, const std::string& name) {
  if (const Entry* entry = module.entry(name)) return *entry;
  throw CompileError(false, "the text is not one expression");
}

Fence send(GpuContext& context, Queue& queue, std::span<const std::byte> bytes,
           std::span<std::byte> staging, DevicePointer to) {
  SpanArray array(bytes);
  return upload(context.copy_pool(), queue, array, staging, to);
}

class Transform {
 public:
  Transform(GpuContext& context, const Entry& entry, std::span<const detail::Input> inputs,
            detail::Output results)
      : context_(context),
        entry_(entry),
        // One array that is both operands goes up once.
        inputs_(inputs.first(same_array(inputs.front(), inputs.back()) ? 1 : 2)),
        results_(results),
        chunks_(choose_chunks(context, results.count(), widest(),
                              [&](const Chunks& chunks) { return device_bytes(chunks); })),
        workspace_(context, {device_bytes(chunks_), pinned_bytes()}) {
    DeviceParts device(workspace_);
    for (Lane& lane : std::span(lanes_).first(chunks_.lanes())) {
      for (std::size_t index = 0; index < inputs_.size(); ++index) {
        const std::size_t bytes = chunks_.size * inputs_[index].width();
        lane.inputs.at(index) = device.take(bytes);
        if (!overwritten(inputs_[index])) lane.staging.at(index) = workspace_.take_pinned(bytes);
      }
      lane.results = device.take(chunks_.size * results_.width());
      lane.ring = workspace_.take_pinned(chunks_.size * results_.width());
    }
    undo_copy_ = {results_.type, workspace_.take_pinned(undo_bytes())};
  }

  void run() {
    std::size_t started = 0;
    try {
      for (std::size_t finished = 0; finished < chunks_.count(); ++finished) {
        for (; started < std::min(finished + kLanes, chunks_.count()); ++started) start(started);
        std::optional<Download>& download = lanes_.at(finished % kLanes).download;
        if (download) download->finish();
        download.reset();
      }
    } catch (...) {
      for (Lane& lane : lanes_) lane.download.reset();
      for (std::size_t chunk = 0; chunk < started && !undo_copy_.bytes.empty(); ++chunk) {
        SpanArray array(chunks_.part(results_, chunk));
        restore(chunks_.part(undo_copy_, chunk), array);
      }
      throw;
    }
  }

 private:
  struct Lane {
    std::array<std::span<std::byte>, 2> staging;
    std::array<DevicePointer, 2> inputs{};
    DevicePointer results = nullptr;
    std::span<std::byte> ring;
    std::optional<SpanArray> target;
    std::optional<Download> download;
  };

  static bool same_array(const auto& one, const auto& other) {
    return one.bytes.data() == other.bytes.data() && one.width() == other.width();
  }
  [[nodiscard]] bool overwritten(const detail::Input& input) const {
    return same_array(input, results_);
  }

  [[nodiscard]] std::size_t widest() const {
    return std::max({inputs_.front().width(), inputs_.back().width(), results_.width()});
  }

  [[nodiscard]] std::size_t device_bytes(const Chunks& chunks) const {
    std::size_t widths = results_.width();
    for (const detail::Input& input : inputs_) widths += input.width();
    return chunks.lanes() * chunks.size * widths;
  }

  /// An input that will be overwritten is staged in full, and that is its undo copy.
  [[nodiscard]] std::size_t undo_bytes() const {
    return overwritten(inputs_.front()) || overwritten(inputs_.back()) ? results_.bytes.size() : 0;
  }

  [[nodiscard]] std::size_t pinned_bytes() const {
    if (undo_bytes() == 0) return device_bytes(chunks_);
    return device_bytes(chunks_) - chunks_.lanes() * chunks_.size * results_.width() +
           round_up(undo_bytes(), os::kPageBytes);
  }

  void start(std::size_t chunk) {
    Lane& lane = lanes_.at(chunk % kLanes);
    Queue& queue = workspace_.queue(chunk % kLanes);
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const detail::Input& input = inputs_[index];
      send(context_, queue, chunks_.part(input, chunk),
           overwritten(input) ? chunks_.part(undo_copy_, chunk) : lane.staging.at(index),
           lane.inputs.at(index));
    }
    queue_transform(queue, entry_, lane.inputs[0], lane.inputs.at(inputs_.size() - 1), lane.results,
                    chunks_.length(chunk));
    lane.download.emplace(context_.copy_pool(), queue, lane.results, lane.ring,
                          lane.target.emplace(chunks_.part(results_, chunk)));
  }

  GpuContext& context_;
  const Entry& entry_;
  const std::span<const detail::Input> inputs_;
  const detail::Output results_;
  const Chunks chunks_;
  Workspace workspace_;
  detail::Output undo_copy_{};
  std::array<Lane, kLanes> lanes_;
};

/// The device memory for all the passes of a fold of `count` values.
std::size_t pass_bytes(std::size_t count, std::size_t width) {
  std::size_t values = 0;
  while ((count = divide_up(count, kFoldWidth)) > 1) values += count;
  return round_up(values * width, kDeviceAlignment);
}

class Fold {
 public:
  Fold(GpuContext& context, Module& module, detail::Input elements, detail::Output total)
      : context_(context),
        fold_elements_(entry_of(module, "fold_elements")),
        fold_totals_(entry_of(module, "fold_totals")),
        elements_(elements),
        total_(total),
        chunks_(choose_chunks(context, elements.count(), elements.width(),
                              [&](const Chunks& chunks) { return device_bytes(chunks); })),
        workspace_(context, {device_bytes(chunks_),
                             chunks_.lanes() * chunk_bytes(chunks_) + os::kPageBytes}),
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
    queue_passes(queue, fold_totals_, chunk_totals, chunks_.count(),
                 device_.take(pass_bytes(chunks_.count(), width)), last + width);
    queue_fold(queue, fold_totals_, last, last + 2 * width, 2);
    queue.download(last + 2 * width, pinned);
    wait_for(queue, queue.mark());
    std::ranges::copy(pinned, total_.bytes.begin());
  }

 private:
  struct Lane {
    std::span<std::byte> staging;
    DevicePointer elements = nullptr;
    DevicePointer passes = nullptr;
    Fence uploaded = 0;
  };

  [[nodiscard]] std::size_t chunk_bytes(const Chunks& chunks) const {
    return chunks.size * elements_.width();
  }
  [[nodiscard]] std::size_t totals_bytes(const Chunks& chunks) const {
    return round_up(chunks.count() * total_.width(), kDeviceAlignment);
  }
  [[nodiscard]] std::size_t device_bytes(const Chunks& chunks) const {
    return chunks.lanes() * (chunk_bytes(chunks) + pass_bytes(chunks.size, total_.width())) +
           totals_bytes(chunks) + pass_bytes(chunks.count(), total_.width()) + kDeviceAlignment;
  }

  /// Returns when the total of every chunk is in place.
  void fold_chunks(DevicePointer totals) {
    std::array<Lane, kLanes> lanes;
    for (Lane& lane : std::span(lanes).first(chunks_.lanes())) {
      lane = {workspace_.take_pinned(chunk_bytes(chunks_)), device_.take(chunk_bytes(chunks_)),
              device_.take(pass_bytes(chunks_.size, total_.width()))};
    }
    for (std::size_t chunk = 0; chunk < chunks_.count(); ++chunk) {
      Lane& lane = lanes.at(chunk % kLanes);
      Queue& queue = workspace_.queue(chunk % kLanes);
      wait_for(queue, lane.uploaded);
      lane.uploaded =
          send(context_, queue, chunks_.part(elements_, chunk), lane.staging, lane.elements);
      queue_passes(queue, fold_elements_, lane.elements, chunks_.length(chunk), lane.passes,
                   totals + chunk * total_.width());
    }
    for (std::size_t lane = 0; lane < chunks_.lanes(); ++lane) {
      wait_for(workspace_.queue(lane), workspace_.queue(lane).mark());
    }
  }

  /// Folds `count` values into the one at `total`.
  void queue_passes(Queue& queue, const Entry& first_pass, DevicePointer values, std::size_t count,
                    DevicePointer passes, DevicePointer total) const {
    const Entry* entry = &first_pass;
    for (; count > kFoldWidth; entry = &fold_totals_) {
      queue_fold(queue, *entry, values, passes, count);
      count = divide_up(count, kFoldWidth);
      values = std::exchange(passes, passes + count * total_.width());
    }
    queue_fold(queue, *entry, values, total, count);
  }

  GpuContext& context_;
  const Entry& fold_elements_;
  const Entry& fold_totals_;
  const detail::Input elements_;
  const detail::Output total_;
  const Chunks chunks_;
  Workspace workspace_;
  DeviceParts device_;
};

}  // namespace

void run_transform(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
                   detail::Output results) {
  if (results.count() > 0) Transform(context, entry_of(module, "transform"), inputs, results).run();
}

void run_fold(GpuContext& context, Module& module, detail::Input elements, detail::Output total) {
  if (elements.count() > 0) Fold(context, module, elements, total).run();
}

}  // namespace offload
