#include "runtime/resident_array.hpp"

#include <algorithm>

#include "device/host_os.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

enum class Direction : bool { kUp, kDown };

/// Calls `transfer` for all of `array` at once, or for ever smaller windows while pinned memory is
/// short: the device may hold the only copy, so a transfer must not need much.
template <class Action>
void in_windows(GpuContext& context, HostArray& array, Direction direction,
                const Action& transfer) {
  std::size_t most = array.bytes();
  for (std::size_t done = 0; done < array.bytes();) {
    Window window(array, done, std::min(most, array.bytes() - done));
    const Partition partition(window.bytes());
    const std::size_t ring =
        direction == Direction::kUp ? partition.upload_ring_bytes() : partition.ring_bytes();
    try {
      GpuContext::Workspace workspace(context, {0, round_up(ring, os::kPageBytes)});
      const auto start = Clock::now();
      transfer(workspace.queue(), workspace.take_pinned(ring), window, done);
      const auto end = Clock::now();
      const auto upload_end = direction == Direction::kUp ? end : start;
      workspace.finish(start, upload_end, upload_end, end);
      done += window.bytes();
    } catch (const DeviceError& error) {
      if (error.reason() != Reason::kHostMemory || ring <= os::kHugePageBytes) throw;
      most = round_up(ring / 2, os::kHugePageBytes);
    }
  }
}

}  // namespace

ResidentArray::ResidentArray(GpuContext& context, std::size_t bytes)
    : context_(context),
      bytes_(bytes),
      block_(context_.keep(round_up(bytes + kSlack, kDeviceAlignment))) {}

void ResidentArray::clear() {
  GpuContext::Workspace workspace(context_, {});
  Queue& queue = workspace.queue();
  queue.clear(data(), bytes_ + kSlack);
  wait_for(queue, queue.mark());
}

void ResidentArray::write(std::size_t offset, HostArray& from) {
  in_windows(context_, from, Direction::kUp,
             [&](Queue& queue, std::span<std::byte> ring, HostArray& window, std::size_t at) {
               wait_for(queue,
                        upload(context_.copy_pool(), queue, window, ring, data() + offset + at));
             });
}

void ResidentArray::read(std::size_t offset, HostArray& to) const {
  in_windows(context_, to, Direction::kDown,
             [&](Queue& queue, std::span<std::byte> ring, HostArray& window, std::size_t at) {
               Download(context_.copy_pool(), queue, data() + offset + at, ring, window).finish();
             });
}

}  // namespace offload
