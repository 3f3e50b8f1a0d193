#include <algorithm>
#include <array>
#include <optional>

#include "elementwise/chunked_run.hpp"
#include "elementwise/chunks.hpp"
#include "elementwise/expression_kernels.hpp"

namespace offload {
namespace chunked {
namespace {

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
    for (Slot& slot : std::span(slots_).first(chunks_.slots())) {
      for (std::size_t index = 0; index < inputs_.size(); ++index) {
        const std::size_t bytes = chunks_.size * inputs_[index].width();
        slot.inputs.at(index) = device.take(bytes);
        if (!overwritten(inputs_[index])) slot.staging.at(index) = workspace_.take_pinned(bytes);
      }
      slot.results = device.take(chunks_.size * results_.width());
      slot.ring = workspace_.take_pinned(chunks_.size * results_.width());
    }
    undo_copy_ = {results_.type, workspace_.take_pinned(undo_bytes())};
  }

  void run() {
    std::size_t started = 0;
    const auto start_chunk = [&](Queue& queue, std::size_t chunk) {
      start(queue, chunk);
      ++started;
      return Fence{};
    };
    const auto finish_chunk = [&](Queue& /*queue*/, std::size_t chunk) { finish(chunk); };
    try {
      ShardFlow(workspace_, chunks_.count(), {start_chunk, finish_chunk}).run();
    } catch (...) {
      for (Slot& slot : slots_) slot.download.reset();
      for (std::size_t chunk = 0; chunk < started && !undo_copy_.bytes.empty(); ++chunk) {
        SpanArray array(chunks_.part(results_, chunk));
        restore(chunks_.part(undo_copy_, chunk), array);
      }
      throw;
    }
  }

 private:
  struct Slot {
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
    return chunks.slots() * chunks.size * widths;
  }

  /// An input that will be overwritten is staged in full, and that is its undo copy.
  [[nodiscard]] std::size_t undo_bytes() const {
    return overwritten(inputs_.front()) || overwritten(inputs_.back()) ? results_.bytes.size() : 0;
  }

  [[nodiscard]] std::size_t pinned_bytes() const {
    if (undo_bytes() == 0) return device_bytes(chunks_);
    return device_bytes(chunks_) - chunks_.slots() * chunks_.size * results_.width() +
           round_up(undo_bytes(), os::kPageBytes);
  }

  void start(Queue& queue, std::size_t chunk) {
    Slot& slot = slots_.at(ShardFlow::slot_of(chunk));
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const detail::Input& input = inputs_[index];
      send(context_, queue, chunks_.part(input, chunk),
           overwritten(input) ? chunks_.part(undo_copy_, chunk) : slot.staging.at(index),
           slot.inputs.at(index));
    }
    queue_transform(queue, entry_, slot.inputs[0], slot.inputs.at(inputs_.size() - 1), slot.results,
                    chunks_.length(chunk));
    slot.download.emplace(context_.copy_pool(), queue, slot.results, slot.ring,
                          slot.target.emplace(chunks_.part(results_, chunk)));
  }

  void finish(std::size_t chunk) {
    std::optional<Download>& download = slots_.at(ShardFlow::slot_of(chunk)).download;
    if (download) download->finish();
    download.reset();
  }

  GpuContext& context_;
  const Entry& entry_;
  const std::span<const detail::Input> inputs_;
  const detail::Output results_;
  const Chunks chunks_;
  GpuContext::Workspace workspace_;
  detail::Output undo_copy_{};
  std::array<Slot, ShardFlow::kSlots> slots_;
};

}  // namespace
}  // namespace chunked

void run_transform(GpuContext& context, Module& module, std::span<const detail::Input> inputs,
                   detail::Output results) {
  if (results.count() == 0) return;
  chunked::Transform(context, chunked::entry_of(module, "transform"), inputs, results).run();
}

}  // namespace offload
