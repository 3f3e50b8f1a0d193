#include "sort/key_link.hpp"

#include "device/host_os.hpp"
#include "narrow_tiles.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

std::size_t table_bytes(const SortJob& job) {
  return NarrowArray::table_bytes(job.bytes(), job.type.width);
}

/// Narrowing takes longer than copying, and gains only where the link would be slower still.
bool narrowing_pays(GpuContext& context, const SortJob& job) {
  const auto threads = static_cast<double>(context.copy_pool().helpers() + 1);
  // With 32-bit keys it has not been seen to gain.
  return job.type.width == sizeof(std::uint64_t) &&
         threads * tuning::kNarrowingRate >= context.device().link_rate();
}

}  // namespace

Footprint KeyLink::footprint(const SortJob& job) {
  return {round_up(table_bytes(job), kDeviceAlignment),
          2 * round_up(table_bytes(job), os::kPageBytes)};
}

KeyLink::KeyLink(GpuContext& context, GpuContext::Workspace& workspace, const SortJob& job,
                 HostArray& keys)
    : job_(job),
      keys_(keys),
      table_up_(workspace.take_pinned(table_bytes(job))),
      table_down_(workspace.take_pinned(table_bytes(job))),
      device_table_(workspace.device_memory().data()) {
  if (narrowing_pays(context, job) && NarrowArray::promises(keys, job.type.width)) {
    up_.emplace(keys, job.type.width, table_up_);
  }
}

std::uint64_t KeyLink::after_upload(Queue& queue, DevicePointer keys, std::size_t offset,
                                    std::size_t bytes) {
  if (!up_) return kernels::kAllBits;
  const std::size_t first_tile = offset / tiles::kTileBytes;
  const std::span table = table_up_.subspan(first_tile, bytes / tiles::kTileBytes);
  queue.upload(table, device_table_ + first_tile);
  queue.launch(kernels::Tiles{kernels::Tiles::Change::kWiden, keys + offset,
                              static_cast<Index>(table.size()), job_.type.width,
                              device_table_ + first_tile});
  return up_->varying_bits();
}

bool KeyLink::narrows_result() const {
  // Keys in order lie close together, however far apart they were.
  return !table_down_.empty() && job_.in_place() && (up_ || !job_.segmented());
}

HostArray& KeyLink::before_download(Queue& queue, DevicePointer result, HostArray& output) {
  if (!narrows_result()) return output;
  queue.launch(kernels::Tiles{kernels::Tiles::Change::kNarrow, result,
                              static_cast<Index>(table_down_.size()), job_.type.width,
                              device_table_});
  queue.download(device_table_, table_down_);
  return down_.emplace(output, job_.type.width, table_down_);
}

}  // namespace offload
