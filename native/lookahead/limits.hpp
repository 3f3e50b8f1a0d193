// Where a look-ahead gives up.
#pragma once

#include <cstddef>

namespace offload::lookahead {

/// Instructions, and elements that are copied. About 100 µs, which is what a short call takes.
inline constexpr int kMostSteps = 20'000;
/// The terminal's own, and its callers'.
inline constexpr int kMostLiveFrames = 10;

// A StackOverflowError or an OutOfMemoryError would take the thread off the path. The call that is
// ending has needed more of both stack and heap than these allow.

/// Beyond the terminal's frame. Building a stream takes up to 10.
inline constexpr int kMostFramesDeeper = 16;
/// Locals and operands, of all frames together.
inline constexpr std::size_t kMostSlots = 1024;
/// Fields and elements, of all new objects together.
inline constexpr std::size_t kMostNewCells = 8192;

}  // namespace offload::lookahead
