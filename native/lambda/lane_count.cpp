#include "lambda/lane_count.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace offload {
namespace {

// Fewer neighbours than this do not fill a sector of memory.
constexpr std::size_t kFewestLanes = 8;
// Up to this share of its threads a card mostly waits, and work that lanes repeat costs no time.
constexpr std::size_t kIdleShare = 4;
// Beyond that, a lane must have this many turns to pay for what it repeats.
constexpr std::size_t kTurnsForEachLane = 4;
// With this many times the card's threads, the last of them hardly leave it idle.
constexpr std::size_t kMostWaves = 16;

std::size_t distance_of(const compiler::InnerLoop::Distance& distance, const HeapImage& image) {
  auto sum = static_cast<std::uint32_t>(distance.constant);
  for (const auto& [offset, coefficient] : distance.inputs) {
    std::uint32_t input = 0;
    std::memcpy(&input, &image.inputs[offset], sizeof input);
    sum += input * static_cast<std::uint32_t>(coefficient);
  }
  return static_cast<std::size_t>(std::max(static_cast<std::int32_t>(sum), 0));
}

/// A written array is one element's row, or else the elements share it.
std::size_t written_by_each(const HeapImage& image, std::size_t count) {
  const HeapImage::Tally written = image.written_tally();
  return written.elements / std::max({written.objects, count, std::size_t{1}});
}

std::string one_thread(const compiler::InnerLoop& loop, const std::string& why) {
  return fmt::format("inner loop at {} left to one thread, since {}", loop.place, why);
}

}  // namespace

std::size_t expected_turns(const compiler::Program& program, const HeapImage& image,
                           std::size_t count) {
  if (!program.inner_loop || !program.inner_loop->obstacle.empty()) return 1;
  const compiler::InnerLoop& loop = *program.inner_loop;
  const std::size_t turns =
      loop.distance ? distance_of(*loop.distance, image) / static_cast<std::size_t>(loop.step)
                    : written_by_each(image, count) / static_cast<std::size_t>(loop.stride);
  return turns < kFewestLanes ? 1 : turns;
}

std::size_t lane_count(const compiler::Program& program, std::size_t count, std::size_t turns,
                       std::size_t card_threads) {
  if (!program.inner_loop || count == 0) return 1;
  const std::size_t at_no_cost = std::min(turns, card_threads / kIdleShare / count);
  const std::size_t at_a_cost =
      std::min(turns / kTurnsForEachLane, card_threads * kMostWaves / count);
  const bool pays = !program.inner_loop->repeats_loops && at_a_cost >= kFewestLanes;
  return std::bit_floor(std::max({at_no_cost, pays ? at_a_cost : 1, std::size_t{1}}));
}

std::string lane_remark(const compiler::Program& program, std::size_t lanes) {
  if (!program.inner_loop) return {};
  const compiler::InnerLoop& loop = *program.inner_loop;
  if (!loop.obstacle.empty()) return one_thread(loop, loop.obstacle);
  if (lanes == 1) return one_thread(loop, "it is short or the indices are many");
  return fmt::format("inner loop at {} spread over {} threads for each index", loop.place, lanes);
}

std::string lane_remark(const compiler::Program& program) {
  if (!program.inner_loop || !program.inner_loop->obstacle.empty()) return lane_remark(program, 1);
  return fmt::format("inner loop at {} has independent turns, which threads can share",
                     program.inner_loop->place);
}

}  // namespace offload
