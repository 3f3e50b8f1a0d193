#include "sort/merged_sort.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "device/host_os.hpp"
#include "sort/device_steps.hpp"
#include "sort/sorted_runs.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

constexpr std::size_t kLanes = 2;

/// The values 0, 1, 2 and so on, with which an argsort is a sort of pairs.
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

/// Each lane has a ring for each column, for the way up and later for the way down.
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
    const std::size_t lane_bytes = device_bytes(context.device(), piece);
    for (std::size_t index = 0; index < kLanes; ++index) {
      lanes_.push_back(
          {.queue = workspace_.queue(index),
           .memory = workspace_.device_memory().subspan(index * lane_bytes, lane_bytes),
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
    const Columns<HostArray*> inputs{data_.keys,
                                     data_.values != nullptr ? data_.values : &numbering};
    for (std::size_t first = 0; first < job_.count; first += piece_keys_) {
      const std::size_t count = std::min(piece_keys_, job_.count - first);
      Lane& lane = lane_of(first);
      wait_for(lane.queue, lane.rings_free);
      sort_on(lane, count, [&](std::size_t column, DevicePointer to) {
        Window piece(*inputs.at(column), first * widths_.at(column), count * widths_.at(column));
        lane.rings_free =
            upload(context_.copy_pool(), lane.queue, piece, lane.rings.at(column), to);
        return kernels::kAllBits;
      });
      const std::size_t run = first / piece_keys_ * kept_of(job_, piece_keys_);
      for (std::size_t column = 0; column < columns_; ++column) {
        lane.queue.download(lane.results.at(column),
                            slice(column, run, run + kept_of(job_, count)));
      }
    }
    for (const Lane& lane : lanes_) wait_for(lane.queue, lane.queue.mark());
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

  struct Lane {
    Queue& queue;
    std::span<std::byte> memory;
    Columns<std::span<std::byte>> rings;
    Fence rings_free = 0;
    Columns<DevicePointer> results{};
  };

  /// Writes the first `wanted` of the merged runs.
  void merge(const SortedRuns& runs, std::size_t wanted) {
    std::vector<std::size_t> cuts = runs.cut(0);
    const auto start_piece = [&](std::size_t first) {
      const std::size_t count = std::min(piece_keys_, wanted - first);
      const std::vector<std::size_t> starts = std::exchange(cuts, runs.cut(first + count));
      Lane& lane = lane_of(first);
      sort_on(lane, count, [&](std::size_t column, DevicePointer to) {
        for (std::size_t run = 0; run < cuts.size(); ++run) {
          const std::span part = slice(column, starts[run], cuts[run]);
          if (!part.empty()) lane.queue.upload(part, to);
          to += part.size();
        }
        return kernels::kAllBits;
      });
    };

    const Columns<HostArray*> outputs = job_.operation == Operation::kArgsort
                                            ? Columns<HostArray*>{nullptr, data_.result}
                                            : data_.outputs();
    start_piece(0);
    try {
      for (std::size_t first = 0; first < wanted; first += piece_keys_) {
        if (first + piece_keys_ < wanted) start_piece(first + piece_keys_);
        bring_down(outputs, first, std::min(piece_keys_, wanted - first));
      }
    } catch (...) {
      for (std::size_t column = 0; job_.in_place() && column < columns_; ++column) {
        restore(runs_.at(column), *outputs.at(column));
      }
      throw;
    }
  }

  void bring_down(const Columns<HostArray*>& outputs, std::size_t first, std::size_t count) {
    const Lane& lane = lane_of(first);
    for (std::size_t column = 0; column < columns_; ++column) {
      if (outputs.at(column) == nullptr) continue;
      Window piece(*outputs.at(column), first * widths_.at(column), count * widths_.at(column));
      Download(context_.copy_pool(), lane.queue, lane.results.at(column), lane.rings.at(column),
               piece)
          .finish();
    }
  }

  void sort_on(Lane& lane, std::size_t count, const Fetch& fetch) {
    lane.results = queue_steps(context_.device(), lane.queue, lane.memory, piece_of(job_, count),
                               data_, fetch);
  }

  Lane& lane_of(std::size_t first_key) { return lanes_[first_key / piece_keys_ % kLanes]; }

  [[nodiscard]] std::span<std::byte> slice(std::size_t column, std::size_t first,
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
  std::vector<Lane> lanes_;
};

}  // namespace

Footprint merged_footprint(Device& device, const SortJob& job, std::size_t piece_keys) {
  const SortJob piece = piece_of(job, piece_keys);
  std::size_t pinned = 0;
  for (const std::size_t bytes : run_bytes(job, piece_keys)) {
    pinned += round_up(bytes, os::kPageBytes);
  }
  for (const std::size_t bytes : ring_bytes(piece)) {
    pinned += kLanes * round_up(bytes, os::kPageBytes);
  }
  return {kLanes * device_bytes(device, piece), pinned};
}

Phases sort_merged(GpuContext& context, const SortJob& job, const SortData& data,
                   std::size_t piece_keys) {
  return MergedSort(context, job, data, piece_keys).run();
}

}  // namespace offload
