#include "sort/merged_sort.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "device/host_os.hpp"
#include "runtime/shard_flow.hpp"
#include "sort/device_steps.hpp"
#include "sort/sorted_runs.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

/// The values 0, 1, 2 and so on, with which a job that gives indices is a sort of pairs.
class Numbering final : public HostArray {
 public:
  explicit Numbering(std::size_t count) : count_(count) {}

  [[nodiscard]] std::size_t bytes() const override { return count_ * sizeof(Index); }

  void read(std::size_t offset, std::span<std::byte> to, CopyStyle /*style*/) noexcept override {
    auto index = static_cast<Index>(offset / sizeof(Index));
    for (std::size_t at = 0; at < to.size(); at += sizeof(Index), ++index) {
      std::memcpy(&to[at], &index, sizeof index);
    }
  }

  void write(std::size_t /*offset*/, std::span<const std::byte> /*from*/,
             CopyStyle /*style*/) noexcept override {}

 private:
  const std::size_t count_;
};

/// What the device does with `count` keys of the job, in either pass.
SortJob piece_of(const SortJob& job, std::size_t count) {
  const std::size_t value_width =
      job.operation == Operation::kArgsort ? sizeof(Index) : job.value_width;
  return {.type = job.type,
          .count = count,
          .operation = value_width > 0 ? Operation::kSortPairs : Operation::kSort,
          .value_width = value_width};
}

/// How many of a piece's sorted keys can matter to the result.
std::size_t kept_of(const SortJob& job, std::size_t count) {
  return job.operation == Operation::kTopK ? std::min(job.parts, count) : count;
}

/// The bytes of all runs together.
Columns<std::size_t> run_bytes(const SortJob& job, std::size_t piece_keys) {
  const std::size_t kept =
      job.count / piece_keys * kept_of(job, piece_keys) + kept_of(job, job.count % piece_keys);
  return piece_of(job, kept).input_bytes();
}

/// Each slot has a ring for each column, for the way up and later for the way down.
Columns<std::size_t> ring_bytes(const SortJob& piece) {
  return {Partition(piece.input_bytes()[0]).ring_bytes(),
          Partition(piece.input_bytes()[1]).ring_bytes()};
}

class MergedSort {
 public:
  MergedSort(GpuContext& context, const SortJob& job, const SortData& data, std::size_t piece_keys)
      : context_(context),
        job_(job),
        data_(data),
        piece_keys_(piece_keys),
        widths_(piece_of(job, 1).input_bytes()),
        columns_(widths_[1] > 0 ? 2 : 1),
        workspace_(context, merged_footprint(context.device(), job, piece_keys),
                   work_of(piece_of(job, piece_keys))) {
    for (std::size_t column = 0; column < columns_; ++column) {
      runs_.at(column) = workspace_.take_pinned(run_bytes(job, piece_keys).at(column));
    }
    const SortJob piece = piece_of(job, piece_keys);
    const std::size_t slot_bytes = device_bytes(context.device(), piece);
    for (std::size_t index = 0; index < ShardFlow::kSlots; ++index) {
      slots_.push_back(
          {.memory = workspace_.device_memory().subspan(index * slot_bytes, slot_bytes),
           .rings = {workspace_.take_pinned(ring_bytes(piece)[0]),
                     workspace_.take_pinned(ring_bytes(piece)[1])}});
    }
  }

  Phases run() {
    const auto start = Clock::now();
    make_runs();
    const auto middle = Clock::now();
    write_results();
    return workspace_.finish(start, middle, middle);
  }

 private:
  /// Writes nothing to the caller's arrays.
  void make_runs() {
    Numbering numbering(job_.count);
    const Columns<HostArray*> inputs{data_.keys, job_.in_place() ? data_.values : &numbering};
    const auto start_piece = [&](Queue& queue, std::size_t piece) {
      const std::size_t first = piece * piece_keys_;
      const std::size_t count = std::min(piece_keys_, job_.count - first);
      Slot& slot = slot_of(piece);
      Fence rings_free = 0;
      sort_on(queue, slot, count, [&](std::size_t column, DevicePointer to) {
        Window input(*inputs.at(column), first * widths_.at(column), count * widths_.at(column));
        rings_free = upload(context_.copy_pool(), queue, input, slot.rings.at(column), to);
        return kernels::kAllBits;
      });
      const std::size_t run = piece * kept_of(job_, piece_keys_);
      for (std::size_t column = 0; column < columns_; ++column) {
        queue.download(slot.results.at(column),
                       part_of_runs(column, run, run + kept_of(job_, count)));
      }
      return rings_free;
    };
    ShardFlow flow(workspace_, divide_up(job_.count, piece_keys_), {.start = start_piece});
    flow.run();
    flow.drain();
  }

  void write_results() {
    const SortedRuns runs{runs_[0], widths_[0], kept_of(job_, piece_keys_),
                          key_code(job_, data_.order, data_.byte_order)};
    if (job_.operation != Operation::kSelect) {
      merge(runs, kept_of(job_, job_.count));
      return;
    }
    for (std::size_t part = 0; part < job_.parts; ++part) {
      data_.result->write(part * widths_[0], runs.key_at(data_.positions[part]),
                          CopyStyle::kCached);
    }
  }

  struct Slot {
    std::span<std::byte> memory;
    Columns<std::span<std::byte>> rings;
    Columns<DevicePointer> results{};
  };

  /// Writes the first `wanted` of the merged runs.
  void merge(const SortedRuns& runs, std::size_t wanted) {
    std::vector<std::size_t> cuts = runs.cut(0);
    const auto count_of = [&](std::size_t piece) {
      return std::min(piece_keys_, wanted - piece * piece_keys_);
    };
    bool begun = false;
    const auto start_piece = [&](Queue& queue, std::size_t piece) {
      const std::size_t count = count_of(piece);
      const std::vector<std::size_t> starts =
          std::exchange(cuts, runs.cut(piece * piece_keys_ + count));
      sort_on(queue, slot_of(piece), count, [&](std::size_t column, DevicePointer to) {
        for (std::size_t run = 0; run < cuts.size(); ++run) {
          const std::span part = part_of_runs(column, starts[run], cuts[run]);
          if (!part.empty()) queue.upload(part, to);
          to += part.size();
        }
        return kernels::kAllBits;
      });
      begun = true;
      return Fence{};
    };

    const Columns<HostArray*> outputs = job_.operation == Operation::kArgsort
                                            ? Columns<HostArray*>{nullptr, data_.result}
                                            : data_.outputs();
    const auto finish_piece = [&](Queue& queue, std::size_t piece) {
      bring_down(queue, outputs, piece, count_of(piece));
    };
    try {
      ShardFlow(workspace_, divide_up(wanted, piece_keys_), {start_piece, finish_piece}).run();
    } catch (...) {
      for (std::size_t column = 0; begun && job_.in_place() && column < columns_; ++column) {
        restore(runs_.at(column), *outputs.at(column));
      }
      throw;
    }
  }

  void bring_down(Queue& queue, const Columns<HostArray*>& outputs, std::size_t piece,
                  std::size_t count) {
    const Slot& slot = slot_of(piece);
    const std::size_t first = piece * piece_keys_;
    for (std::size_t column = 0; column < columns_; ++column) {
      if (outputs.at(column) == nullptr) continue;
      Window output(*outputs.at(column), first * widths_.at(column), count * widths_.at(column));
      Download(context_.copy_pool(), queue, slot.results.at(column), slot.rings.at(column), output)
          .finish();
    }
  }

  void sort_on(Queue& queue, Slot& slot, std::size_t count, const Fetch& fetch) {
    slot.results =
        queue_steps(context_.device(), queue, slot.memory, piece_of(job_, count), data_, fetch);
  }

  Slot& slot_of(std::size_t piece) { return slots_[ShardFlow::slot_of(piece)]; }

  [[nodiscard]] std::span<std::byte> part_of_runs(std::size_t column, std::size_t first,
                                                  std::size_t end) const {
    return runs_.at(column).subspan(first * widths_.at(column), (end - first) * widths_.at(column));
  }

  GpuContext& context_;
  const SortJob& job_;
  const SortData& data_;
  const std::size_t piece_keys_;
  const Columns<std::size_t> widths_;
  const std::size_t columns_;
  GpuContext::Workspace workspace_;
  /// For a job that works in place, they are the undo copy too.
  Columns<std::span<std::byte>> runs_;
  std::vector<Slot> slots_;
};

}  // namespace

Footprint merged_footprint(Device& device, const SortJob& job, std::size_t piece_keys) {
  const SortJob piece = piece_of(job, piece_keys);
  std::size_t pinned = 0;
  for (const std::size_t bytes : run_bytes(job, piece_keys)) {
    pinned += round_up(bytes, os::kPageBytes);
  }
  for (const std::size_t bytes : ring_bytes(piece)) {
    pinned += ShardFlow::kSlots * round_up(bytes, os::kPageBytes);
  }
  return {ShardFlow::kSlots * device_bytes(device, piece), pinned};
}

Phases sort_merged(GpuContext& context, const SortJob& job, const SortData& data,
                   std::size_t piece_keys) {
  return MergedSort(context, job, data, piece_keys).run();
}

}  // namespace offload
