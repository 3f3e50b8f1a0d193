#include "sort/resident_sort.hpp"

#include <algorithm>

#include "device/host_os.hpp"
#include "runtime/attempt.hpp"
#include "sort/device_steps.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

void copy_results(Queue& queue, const SortJob& job, const Columns<DevicePointer>& results,
                  const Columns<DevicePointer>& arrays) {
  wait_for(queue, queue.mark());
  // From the first copy on, the arrays may hold neither the old order nor the new.
  insist([&] {
    for (std::size_t column = 0; column < arrays.size(); ++column) {
      const std::size_t bytes = job.output_bytes().at(column);
      if (bytes > 0) queue.copy(results.at(column), arrays.at(column), bytes);
    }
    wait_for(queue, queue.mark());
  });
}

}  // namespace

void sort_resident(GpuContext& context, const SortJob& job, const SortData& data,
                   DevicePointer other) {
  SpanArray ranks(std::as_bytes(data.positions));
  const std::size_t ring_bytes =
      job.selects()
          ? Partition(std::max(ranks.bytes(), std::ranges::max(job.output_bytes()))).ring_bytes()
          : 0;
  GpuContext::Workspace workspace(context,
                                  {device_bytes(context.device(), job, data.resident_keys),
                                   round_up(ring_bytes, os::kPageBytes)},
                                  work_of(job));
  const std::span ring = workspace.take_pinned(ring_bytes);
  Queue& queue = workspace.queue();
  const auto fetch = [&](std::size_t column, DevicePointer to) {
    if (column == 1 && job.selects()) {
      upload(context.copy_pool(), queue, ranks, ring, to);
    } else {
      queue.copy(column == 0 ? data.resident_keys : other, to, job.input_bytes().at(column));
    }
    return kernels::kAllBits;
  };

  const auto start = Clock::now();
  const Columns<DevicePointer> results =
      queue_steps(context.device(), queue, workspace.device_memory(), job, data, fetch);
  if (job.selects()) {
    for (std::size_t column = 0; column < results.size(); ++column) {
      HostArray* output = data.outputs().at(column);
      if (output != nullptr)
        Download(context.copy_pool(), queue, results.at(column), ring, *output).finish();
    }
  } else {
    copy_results(queue, job, results, {job.in_place() ? data.resident_keys : other, other});
  }
  const auto end = Clock::now();
  workspace.finish(start, start, end, end);
}

}  // namespace offload
