#include "sort/whole_sort.hpp"

#include <algorithm>

#include "device/host_os.hpp"
#include "sort/device_steps.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

/// An input that will be overwritten is staged in full, and that is its undo copy.
std::size_t staging_bytes(const SortJob& job, std::size_t column) {
  const std::size_t bytes = job.input_bytes().at(column);
  return job.in_place() ? bytes : Slicing(bytes).upload_ring_bytes();
}

std::size_t download_ring_bytes(const SortJob& job) {
  return Slicing(std::ranges::max(job.output_bytes())).ring_bytes();
}

}  // namespace

Footprint whole_footprint(Device& device, const SortJob& job) {
  std::size_t pinned = 0;
  for (const std::size_t bytes :
       {staging_bytes(job, 0), staging_bytes(job, 1), download_ring_bytes(job)}) {
    pinned += round_up(bytes, os::kPageBytes);
  }
  return {device_bytes(device, job), pinned};
}

Phases sort_whole(GpuContext& context, const Footprint& footprint, const SortJob& job,
                  const SortData& data) {
  GpuContext::Workspace workspace(context, footprint, work_of(job));
  Queue& queue = workspace.queue();
  const Columns<std::span<std::byte>> staging{workspace.take_pinned(staging_bytes(job, 0)),
                                              workspace.take_pinned(staging_bytes(job, 1))};
  const std::span ring = workspace.take_pinned(download_ring_bytes(job));
  SpanArray positions(std::as_bytes(data.positions));
  const Columns<HostArray*> inputs{data.keys, data.values != nullptr ? data.values : &positions};
  const Columns<HostArray*> outputs = data.outputs();

  const auto start = Clock::now();
  auto upload_end = start;
  Fence uploaded = 0;
  const Columns<DevicePointer> results = queue_steps(
      context.device(), queue, workspace.device_memory(), job, data,
      [&](std::size_t column, DevicePointer to) {
        uploaded = upload(context.copy_pool(), queue, *inputs.at(column), staging.at(column), to);
        upload_end = Clock::now();
      });
  const Fence sorted = queue.mark();

  std::size_t columns_written = 0;
  auto sort_end = upload_end;
  try {
    for (std::size_t column = 0; column < outputs.size() && outputs.at(column) != nullptr;
         ++column) {
      Download download(context.copy_pool(), queue, results.at(column), ring, *outputs.at(column));
      if (column == 0) {
        if (!queue.reached(uploaded)) {
          wait_for(queue, uploaded);
          upload_end = Clock::now();
        }
        wait_for(queue, sorted);
        sort_end = Clock::now();
      }
      ++columns_written;
      download.finish();
    }
  } catch (...) {
    for (std::size_t column = 0; job.in_place() && column < columns_written; ++column) {
      restore(staging.at(column), *outputs.at(column));
    }
    throw;
  }
  return workspace.finish(start, upload_end, sort_end);
}

void sort_resident(GpuContext& context, const SortJob& job, DevicePointer keys, Order order) {
  GpuContext::Workspace workspace(context, {device_bytes(context.device(), job), 0}, work_of(job));
  Queue& queue = workspace.queue();
  const auto start = Clock::now();
  const Columns<DevicePointer> sorted = queue_steps(
      context.device(), queue, workspace.device_memory(), job, {.keys = nullptr, .order = order},
      [&](std::size_t /*column*/, DevicePointer to) { queue.copy(keys, to, job.bytes()); });
  queue.copy(sorted[0], keys, job.bytes());
  wait_for(queue, queue.mark());
  const auto end = Clock::now();
  workspace.finish(start, start, end, end);
}

}  // namespace offload
