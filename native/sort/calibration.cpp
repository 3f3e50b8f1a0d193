#include "sort/calibration.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "plan/tuning.hpp"
#include "sort/whole_sort.hpp"

namespace offload {
namespace {

/// Largest first, so that the pools grow once. CUB changes algorithm between 4096 and 8192 keys.
std::array<std::size_t, 7> counts_for(std::size_t width) {
  return {tuning::kLargestCalibrated / width,
          4 * kMiB / width,
          kMiB / 2 / width,
          8192,
          4096,
          2048,
          1024};
}

}  // namespace

GpuModel calibrate(GpuContext& context, Traffic& traffic) {
  std::vector<std::uint64_t> keys(tuning::kLargestCalibrated / sizeof(std::uint64_t));
  std::ranges::generate(keys, std::mt19937_64(keys.size()));
  const auto patience_ends = Clock::now() + tuning::kLongestWaitForGaps;

  const auto best_time = [&](KeyType type, std::size_t count) {
    SpanArray array(std::as_writable_bytes(std::span(keys)).first(count * type.width));
    const SortJob job{type, count};
    auto best = Nanos::max();
    for (int run = 0; run < tuning::kCalibrationRuns; ++run) {
      std::optional<Traffic::Gap> gap;
      do {
        std::this_thread::sleep_for(tuning::kPauseBetweenRuns);
      } while (!gap.emplace(traffic).found() && Clock::now() < patience_ends);
      const profile::CallScope call;
      const auto start = Clock::now();
      sort_whole(context, whole_footprint(context.device(), job), job, {&array});
      best = std::min<Nanos>(best, Clock::now() - start - call.profiler_time);
    }
    return best;
  };

  GpuModel model;
  for (const KeyType type : {KeyType::of<std::int64_t>(), KeyType::of<std::int32_t>(),
                             KeyType::of<std::int16_t>(), KeyType::of<std::int8_t>()}) {
    for (const std::size_t count : counts_for(type.width)) {
      try {
        model.add_point(type.width, count, best_time(type, count));
      } catch (const DeviceError& error) {
        if (!error.out_of_memory()) throw;
      }
    }
  }
  return model;
}

}  // namespace offload
