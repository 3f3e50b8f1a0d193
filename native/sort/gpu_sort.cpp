#include "sort/gpu_sort.hpp"

#include "device/host_os.hpp"
#include "device/units.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

/// On the device: the keys, a spare buffer and scratch. Pinned: the undo copy, then the ring.
struct Layout {
  Layout(Device& device, KeyType type, std::size_t count)
      : buffer_bytes(round_up(count * type.width, kDeviceAlignment)),
        scratch_bytes(device.sort_scratch_bytes(type, count)),
        undo_bytes(round_up(count * type.width, os::kPageBytes)),
        ring_bytes(Slicing(count * type.width).ring_bytes()) {}

  [[nodiscard]] Footprint footprint() const {
    return {2 * buffer_bytes + scratch_bytes, undo_bytes + ring_bytes};
  }

  std::size_t buffer_bytes;
  std::size_t scratch_bytes;
  std::size_t undo_bytes;
  std::size_t ring_bytes;
};

}  // namespace

Footprint sort_footprint(Device& device, KeyType type, std::size_t count) {
  return Layout(device, type, count).footprint();
}

Phases gpu_sort(GpuContext& context, KeyType type, HostArray& array) {
  const std::size_t count = array.bytes() / type.width;
  const Layout layout(context.device(), type, count);
  const GpuContext::Workspace workspace(context, layout.footprint());
  Queue& queue = workspace.queue();
  const std::span device = workspace.device_memory();
  const std::span undo = workspace.pinned_memory().first(layout.undo_bytes);
  const std::span ring = workspace.pinned_memory().subspan(layout.undo_bytes, layout.ring_bytes);

  const auto start = Clock::now();
  const Fence uploaded = upload(context.copy_pool(), queue, array, undo, device.data());
  auto upload_end = Clock::now();
  DevicePointer result =
      queue.sort({.type = type,
                  .count = count,
                  .keys = device.data(),
                  .spare = &device[layout.buffer_bytes],
                  .scratch = device.subspan(2 * layout.buffer_bytes, layout.scratch_bytes)});
  const Fence sorted = queue.mark();

  bool writing = false;
  try {
    Download download(context.copy_pool(), queue, result, ring, array);
    if (!queue.reached(uploaded)) {
      wait_for(queue, uploaded);
      upload_end = Clock::now();
    }
    wait_for(queue, sorted);
    const auto sort_end = Clock::now();
    writing = true;
    download.finish();
    return {in_ms(upload_end - start), in_ms(sort_end - upload_end),
            in_ms(Clock::now() - sort_end)};
  } catch (...) {
    if (writing) restore(undo, array);
    throw;
  }
}

}  // namespace offload
