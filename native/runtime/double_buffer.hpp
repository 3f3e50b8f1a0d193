// Double buffering. The pieces of a job alternate between two slots, each with a queue and buffers
// of its own, so that one piece crosses the link while the other is computed.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "runtime/gpu_context.hpp"
#include "transfer/pipeline.hpp"

namespace offload::double_buffer {

inline constexpr std::size_t kSlots = 2;

/// It is also the index of the piece's queue in the Workspace.
constexpr std::size_t slot_of(std::size_t piece) { return piece % kSlots; }

/// For results that the host need not wait for one by one. `start` queues all of a piece's work,
/// and returns the fence after which its staging buffers are free. Returns once all work is done.
template <class Start>
void feed(GpuContext::Workspace& workspace, std::size_t pieces, const Start& start) {
  std::array<Fence, kSlots> staging_free{};
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    Fence& fence = staging_free.at(slot_of(piece));
    wait_for(workspace.queue(slot_of(piece)), fence);
    fence = start(piece);
  }
  for (std::size_t slot = 0; slot < std::min(pieces, kSlots); ++slot) {
    wait_for(workspace.queue(slot), workspace.queue(slot).mark());
  }
}

/// For results that the host collects. `start` queues a piece's work, and `finish` brings it down,
/// which frees its slot. The next piece is always started first.
template <class Start, class Finish>
void stream(std::size_t pieces, const Start& start, const Finish& finish) {
  for (std::size_t started = 0, piece = 0; piece < pieces; ++piece) {
    for (; started < std::min(piece + kSlots, pieces); ++started) start(started);
    finish(piece);
  }
}

}  // namespace offload::double_buffer
