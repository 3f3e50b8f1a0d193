#include "lambda/lane_count.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "generated/launch_block.hpp"
#include "heap/reach.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

using compiler::InnerLoop;
using compiler::Program;

// A team is one warp.
constexpr std::size_t kTeam = java::kWarp;
// A warp's threads can wait for some of each other from Volta on.
constexpr int kFirstMajorWithTeams = 7;

/// Where its bounds are not among the inputs, an array is one element's row, or else the elements
/// share it.
std::size_t iterations_of(const InnerLoop& loop, const HeapImage& image,
                          const HeapImage::Tally& arrays, std::size_t count) {
  if (!loop.distance) {
    return arrays.elements / std::max({arrays.objects, count, std::size_t{1}}) /
           static_cast<std::size_t>(loop.stride);
  }
  return static_cast<std::size_t>(std::max(value_of(*loop.distance, image), 0) / loop.step);
}

const InnerLoop* spread_loop(const Program& program) {
  return program.inner_loop && program.inner_loop->obstacle.empty() ? &*program.inner_loop
                                                                    : nullptr;
}

std::size_t lanes_to_spread(const InnerLoop& loop, std::size_t count, std::size_t iterations,
                            std::size_t card_threads) {
  const std::size_t at_no_cost = std::min(iterations, card_threads / tuning::kIdleShare / count);
  const std::size_t at_a_cost = std::min(iterations / tuning::kIterationsForEachLane,
                                         card_threads * tuning::kMostWaves / count);
  const bool pays = !loop.repeats_loops && at_a_cost >= tuning::kFewestLanes;
  return std::max({at_no_cost, pays ? at_a_cost : 1, std::size_t{1}});
}

/// A team only fills a card that would be idle.
std::size_t lanes_to_share(const InnerLoop& loop, std::size_t count, std::size_t iterations,
                           int multiprocessors) {
  const std::size_t room = static_cast<std::size_t>(multiprocessors) *
                           tuning::kMostTermBytesPerMultiprocessor /
                           (loop.repeats_loops ? tuning::kIdleShare : 1);
  return iterations >= tuning::kShortestSharedLoop && count * loop.term_bytes <= room ? kTeam : 1;
}

std::string one_thread(const InnerLoop& loop, const std::string& why) {
  return fmt::format("inner loop at {} left to one thread, since {}", loop.place, why);
}

/// Of a program that spreads no loop.
std::string with_obstacle(const Program& program, const std::string& of_reduction) {
  if (!program.inner_loop) return of_reduction;
  return one_thread(*program.inner_loop, program.inner_loop->obstacle) +
         (of_reduction.empty() ? "" : "; ") + of_reduction;
}

}  // namespace

std::size_t expected_iterations(const Program& program, const HeapImage& image, std::size_t count) {
  if (const InnerLoop* loop = spread_loop(program)) {
    const std::size_t iterations = iterations_of(*loop, image, image.written_tally(), count);
    return iterations < tuning::kFewestLanes ? 1 : iterations;
  }
  if (!program.reduction) return 1;
  return iterations_of(*program.reduction, image, image.read_tally(), count);
}

std::size_t useful_lanes(const Program& program, std::size_t iterations) {
  const InnerLoop* loop = spread_loop(program);
  if (loop == nullptr) {
    const bool shares = program.reduction && !program.reduction->repeats_loops;
    return shares && iterations >= tuning::kShortestSharedLoop ? kTeam : 1;
  }
  if (loop->repeats_loops) return 1;
  return program.pipeline.folds() ? std::min(iterations, kTeam) : iterations;
}

std::size_t lane_count(const Program& program, std::size_t count, std::size_t iterations,
                       const DeviceInfo& device) {
  if (count == 0) return 1;
  const auto card_threads = static_cast<std::size_t>(device.multiprocessors) *
                            static_cast<std::size_t>(device.threads_per_multiprocessor);
  if (const InnerLoop* loop = spread_loop(program)) {
    const std::size_t lanes = lanes_to_spread(*loop, count, iterations, card_threads);
    // See LanesEach::in_order.
    return std::bit_floor(program.pipeline.folds() ? std::min(lanes, kTeam) : lanes);
  }
  if (!program.reduction || device.compute_major < kFirstMajorWithTeams) return 1;
  return lanes_to_share(*program.reduction, count, iterations, device.multiprocessors);
}

std::string lane_remark(const Program& program, std::size_t lanes) {
  if (const InnerLoop* loop = spread_loop(program)) {
    if (lanes == 1) return one_thread(*loop, "it is short or the indices are many");
    return fmt::format("inner loop at {} spread over {} threads for each index", loop->place,
                       lanes);
  }
  return with_obstacle(program,
                       program.reduction && lanes > 1
                           ? fmt::format("reduction at {} shared by {} threads for each index",
                                         program.reduction->place, lanes)
                           : "");
}

std::string lane_remark(const Program& program) {
  if (const InnerLoop* loop = spread_loop(program)) {
    return fmt::format("inner loop at {} has independent iterations, which threads can share",
                       loop->place);
  }
  return with_obstacle(
      program, program.reduction ? fmt::format("reduction at {} has terms that threads can share",
                                               program.reduction->place)
                                 : "");
}

}  // namespace offload
