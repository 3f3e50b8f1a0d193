// What the two algorithms of chunked_run.hpp share.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "device/host_os.hpp"
#include "offload/elementwise.hpp"
#include "runtime/gpu_context.hpp"
#include "runtime/shard_flow.hpp"
#include "transfer/pipeline.hpp"

namespace offload::chunked {

// A whole chunk fits a Download's ring, so it comes down while the caller sends up the next.
inline constexpr std::size_t kMostChunkBytes = 32 * kMiB;
// So that a chunk of any type is whole pages, and keeps aligned whatever lies behind it.
inline constexpr std::size_t kLeastChunk = os::kPageBytes;

/// An array cut into chunks of `size` elements, a power of two.
struct Chunks {
  std::size_t elements;
  std::size_t size;

  [[nodiscard]] std::size_t count() const { return divide_up(elements, size); }
  [[nodiscard]] std::size_t slots() const { return std::min(count(), ShardFlow::kSlots); }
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
  explicit DeviceParts(const GpuContext::Workspace& workspace)
      : next_(workspace.device_memory().data()) {}
  DevicePointer take(std::size_t bytes) { return std::exchange(next_, next_ + bytes); }

 private:
  DevicePointer next_;
};

inline const Entry& entry_of(Module& module, const std::string& name) {
  if (const Entry* entry = module.entry(name)) return *entry;
  throw CompileError(false, "the text is not one expression");
}

inline Fence send(GpuContext& context, Queue& queue, std::span<const std::byte> bytes,
                  std::span<std::byte> staging, DevicePointer to) {
  SpanArray array(bytes);
  return upload(context.copy_pool(), queue, array, staging, to);
}

}  // namespace offload::chunked
