#include "sort/whole_sort.hpp"

#include <algorithm>

#include "device/host_os.hpp"
#include "runtime/shard_flow.hpp"
#include "sort/device_steps.hpp"
#include "sort/early_sort.hpp"
#include "sort/key_link.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

/// An input that will be overwritten is staged in full, and that is its undo copy.
std::size_t staging_bytes(const SortJob& job, std::size_t column) {
  const std::size_t bytes = job.input_bytes().at(column);
  return job.in_place() ? bytes : Partition(bytes).upload_ring_bytes();
}

std::size_t download_ring_bytes(const SortJob& job) {
  return Partition(std::ranges::max(job.output_bytes())).ring_bytes();
}

class WholeSort : Immovable {
 public:
  WholeSort(GpuContext& context, GpuContext::Workspace& workspace, const SortJob& job,
            const SortData& data)
      : context_(context),
        workspace_(workspace),
        queue_(workspace.queue()),
        job_(job),
        data_(data),
        staging_{workspace.take_pinned(staging_bytes(job, 0)),
                 workspace.take_pinned(staging_bytes(job, 1))},
        ring_(workspace.take_pinned(download_ring_bytes(job))),
        positions_(std::as_bytes(data.positions)),
        link_(context, workspace, job, *data.keys),
        memory_(workspace.device_memory().subspan(KeyLink::footprint(job).device_bytes)),
        inputs_{&link_.going_up(), data.values != nullptr ? data.values : &positions_} {}

  Phases run() {
    const auto start = Clock::now();
    const Columns<DevicePointer> results =
        EarlySort::suits(job_) ? Columns<DevicePointer>{queue_early_sort()} : queue_other_job();
    Columns<HostArray*> outputs = data_.outputs();
    outputs[0] = &link_.before_download(queue_, results[0], *outputs[0]);
    sorted_ = queue_.mark();
    download(results, outputs);
    return workspace_.finish(start, upload_end_, sort_end_);
  }

 private:
  Columns<DevicePointer> queue_other_job() {
    const auto fetch = [&](std::size_t column, DevicePointer to) {
      if (column == 0) return send_keys(queue_, to, 0, job_.bytes());
      send(queue_, *inputs_[1], staging_[1], to);
      return kernels::kAllBits;
    };
    return queue_steps(context_.device(), queue_, memory_, job_, data_, fetch);
  }

  DevicePointer queue_early_sort() {
    EarlySort sort(memory_, job_, key_code(job_, data_.order, data_.byte_order));
    const std::size_t early = sort.early_bytes();
    std::uint64_t varying_bits = 0;
    const auto start = [&](Queue& queue, std::size_t shard) {
      if (shard == 0) {
        sort.queue_early(queue, send_keys(queue, sort.keys(), 0, early));
        return Fence{};
      }
      varying_bits = send_keys(queue, sort.keys(), early, job_.bytes() - early);
      return queue.mark();
    };
    ShardFlow(workspace_, 2, {.start = start}).run();
    upload_end_ = Clock::now();
    uploaded_ = 0;
    return sort.queue_rest(queue_, varying_bits);
  }

  /// Returns the bits in which these keys may differ.
  std::uint64_t send_keys(Queue& queue, DevicePointer keys, std::size_t offset, std::size_t bytes) {
    Window part(*inputs_[0], offset, bytes);
    send(queue, part, staging_[0].subspan(offset), keys + offset);
    return link_.after_upload(queue, keys, offset, bytes);
  }

  void send(Queue& queue, HostArray& array, std::span<std::byte> staging, DevicePointer to) {
    uploaded_ = upload(context_.copy_pool(), queue, array, staging, to);
    upload_end_ = Clock::now();
  }

  void wait_for_kernels() {
    if (!queue_.reached(uploaded_)) {
      wait_for(queue_, uploaded_);
      upload_end_ = Clock::now();
    }
    wait_for(queue_, sorted_);
    sort_end_ = Clock::now();
  }

  void download(const Columns<DevicePointer>& results, const Columns<HostArray*>& outputs) {
    // A narrow result's transfers depend on its table. Others can wait in the queue.
    if (link_.narrows_result()) wait_for_kernels();
    std::size_t columns_written = 0;
    try {
      for (std::size_t column = 0; column < outputs.size() && outputs.at(column) != nullptr;
           ++column) {
        Download down(context_.copy_pool(), queue_, results.at(column), ring_, *outputs.at(column));
        if (column == 0 && !link_.narrows_result()) wait_for_kernels();
        ++columns_written;
        down.finish();
      }
    } catch (...) {
      for (std::size_t column = 0; job_.in_place() && column < columns_written; ++column) {
        restore(staging_.at(column), *inputs_.at(column));
      }
      throw;
    }
  }

  GpuContext& context_;
  GpuContext::Workspace& workspace_;
  Queue& queue_;
  const SortJob& job_;
  const SortData& data_;
  const Columns<std::span<std::byte>> staging_;
  const std::span<std::byte> ring_;
  SpanArray positions_;
  KeyLink link_;
  const std::span<std::byte> memory_;
  const Columns<HostArray*> inputs_;
  Fence uploaded_ = 0;
  Fence sorted_ = 0;
  Clock::time_point upload_end_;
  Clock::time_point sort_end_;
};

}  // namespace

Footprint whole_footprint(Device& device, const SortJob& job) {
  Footprint footprint = KeyLink::footprint(job);
  footprint.device_bytes +=
      EarlySort::suits(job) ? EarlySort::device_bytes(device, job) : device_bytes(device, job);
  for (const std::size_t bytes :
       {staging_bytes(job, 0), staging_bytes(job, 1), download_ring_bytes(job)}) {
    footprint.pinned_bytes += round_up(bytes, os::kPageBytes);
  }
  return footprint;
}

Phases sort_whole(GpuContext& context, const Footprint& footprint, const SortJob& job,
                  const SortData& data) {
  profile::Work work = work_of(job);
  // The mean of the two parts.
  if (EarlySort::suits(job)) work.array_bytes /= 2;
  GpuContext::Workspace workspace(context, footprint, work);
  return WholeSort(context, workspace, job, data).run();
}

}  // namespace offload
