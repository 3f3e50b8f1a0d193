#include "plan/sort_model.hpp"

#include "fixtures.hpp"
#include "plan/tuning.hpp"

namespace offload::test {
namespace {

using std::chrono::microseconds;

constexpr KeyType kLong = KeyType::of<std::int64_t>();
constexpr KeyType kByte = KeyType::of<std::int8_t>();

/// 70 microseconds of latency, and then the given rate.
GpuModel gpu_with(double ns_per_byte) {
  GpuModel model;
  for (const std::size_t width : {1U, 2U, 4U, 8U}) {
    for (const std::size_t count : {1000U, 10'000'000U}) {
      model.add_point(width, count,
                      microseconds(70) + Nanos(ns_per_byte * static_cast<double>(count * width)));
    }
  }
  return model;
}

SortModel planner_for(CpuSort cpu, double gpu_ns_per_byte = 0.05) {
  SortModel planner(cpu);
  planner.set_gpu_model(gpu_with(gpu_ns_per_byte));
  return planner;
}

SortJob in_pool(unsigned threads, SortJob job) {
  job.cpu_threads = threads;
  return job;
}

/// Plays `calls` calls whose true times are as given, and returns the mean time of a call.
Nanos play(SortModel& planner, const SortJob& job, Nanos cpu, Nanos gpu, int calls) {
  Nanos total{};
  for (int call = 0; call < calls; ++call) {
    if (planner.choose(job, 0).reason == Reason::kFaster) {
      planner.record_gpu_time(job, gpu);
      total += gpu;
    } else {
      planner.record_cpu_time(job, cpu);
      total += cpu;
    }
  }
  return total / calls;
}

TEST(GpuModel, InterpolatesBetweenPointsAndScalesBeyondThem) {
  GpuModel model;
  model.add_point(4, 1000, Nanos(100));
  model.add_point(4, 3000, Nanos(200));
  EXPECT_EQ(model.time({kInt, 10}), Nanos(100));
  EXPECT_EQ(model.time({kInt, 2000}), Nanos(150));
  EXPECT_EQ(model.time({kInt, 6000}), Nanos(400));
  EXPECT_GT(model.time({kLong, 1000}), std::chrono::milliseconds(1));
}

TEST(SortModel, ThresholdsFollowTheJdkTheTypeAndTheLink) {
  const auto threshold = [](CpuSort cpu, KeyType type, double ns_per_byte = 0.05) {
    return planner_for(cpu, ns_per_byte).threshold(type).value_or(0);
  };
  EXPECT_LT(threshold(CpuSort::kJdkScalar, kInt), threshold(CpuSort::kJdkAvx2, kInt));
  EXPECT_LT(threshold(CpuSort::kJdkAvx2, kLong), threshold(CpuSort::kJdkAvx512, kLong));
  EXPECT_LT(threshold(CpuSort::kJdkScalar, kInt), threshold(CpuSort::kJdkScalar, kByte));
  EXPECT_LT(threshold(CpuSort::kJdkAvx2, kInt), threshold(CpuSort::kJdkAvx2, kInt, 1));
  EXPECT_EQ(planner_for(CpuSort::kJdkScalar, 1).threshold(kByte), std::nullopt);
}

TEST(SortModel, LeavesLinearInputToTheCpuOnASlowLink) {
  SortModel planner = planner_for(CpuSort::kJdkScalar, 0.6);
  for (const std::size_t count : {10'000U, 1'000'000U, 100'000'000U}) {
    for (const Shape shape : {Shape::kAscending, Shape::kDescending, Shape::kConstant}) {
      EXPECT_EQ(planner.choose({kInt, count, shape}, 0).reason, Reason::kCpuFaster);
    }
    EXPECT_EQ(planner.choose({kByte, count}, 0).reason, Reason::kCpuFaster);
    EXPECT_EQ(planner.choose({kInt, count}, 0).reason, Reason::kFaster);
  }
}

TEST(SortModel, SettlesOnTheFasterSideWhateverTheModelsSaid) {
  const SortJob job{kInt, 100'000, Shape::kRepeats};
  const Nanos modelled_gpu = gpu_with(0.05).time(job);
  for (const double cpu_share : {0.3, 0.8, 1.3, 3.0}) {
    for (const double gpu_share : {0.8, 1.0, 2.0, 10.0}) {
      SortModel planner = planner_for(CpuSort::kJdkAvx2);
      const Nanos cpu = cpu_share * modelled_gpu;
      const Nanos gpu = gpu_share * modelled_gpu;
      play(planner, job, cpu, gpu, 10);
      const Nanos mean = play(planner, job, cpu, gpu, 5000);
      EXPECT_LT(mean / cpu, 1.10) << cpu_share << " " << gpu_share;
      EXPECT_LT(mean / std::min(cpu, gpu), 1.10) << cpu_share << " " << gpu_share;
    }
  }
}

TEST(SortModel, ReturnsToTheGpuOnceItIsFastAgain) {
  SortModel planner = planner_for(CpuSort::kJdkScalar);
  const SortJob job{kInt, 1'000'000};
  const std::chrono::milliseconds cpu(100);
  play(planner, job, cpu, 3 * cpu, 10);
  EXPECT_EQ(planner.choose(job, 0).reason, Reason::kCpuFaster);
  play(planner, job, cpu, microseconds(300), 200);
  EXPECT_EQ(planner.choose(job, 0).reason, Reason::kFaster);
}

TEST(SortModel, IsNotMisledForLongByAColdJit) {
  SortModel planner = planner_for(CpuSort::kJdkAvx2);
  const SortJob job{kInt, 5000};
  play(planner, job, microseconds(3000), microseconds(71), 2);
  play(planner, job, microseconds(35), microseconds(71), 200);
  EXPECT_EQ(planner.choose(job, 0).reason, Reason::kCpuFaster);
}

TEST(SortModel, BelievesACpuThatStaysSlowButNotOneWithColdSpells) {
  SortModel planner = planner_for(CpuSort::kJdkAvx512);
  const SortJob job{kInt, 50'000, Shape::kAscending};
  const microseconds warm(12);
  const microseconds slow(1000);
  const microseconds gpu(80);
  const auto calls_in_spell = static_cast<int>(tuning::kLongestColdSpell / slow);
  for (int spell = 0; spell < 5; ++spell) {
    EXPECT_EQ(play(planner, job, slow, gpu, calls_in_spell / 2), slow);
    EXPECT_EQ(play(planner, job, warm, gpu, 1), warm);
  }
  play(planner, job, slow, gpu, calls_in_spell);
  EXPECT_LT(play(planner, job, slow, gpu, 5000) / gpu, 1.05);
  play(planner, job, warm, gpu, 1000);
  EXPECT_EQ(play(planner, job, warm, gpu, 100), warm);
}

TEST(SortModel, CountsTheCallsThatShareTheLink) {
  SortModel planner = planner_for(CpuSort::kJdkScalar);
  EXPECT_EQ(planner.choose({kInt, 10'000}, 0).reason, Reason::kFaster);
  EXPECT_EQ(planner.choose({kInt, 10'000}, 16).reason, Reason::kCpuFaster);
}

TEST(SortModel, HoldsTheGpuToTheTimeOfAParallelSort) {
  SortModel planner = planner_for(CpuSort::kJdkAvx512, 0.6);
  SortJob job{kInt, 10'000'000};
  EXPECT_EQ(planner.choose(job, 0).reason, Reason::kFaster);
  job.cpu_threads = 16;
  EXPECT_EQ(planner.choose(job, 0).reason, Reason::kCpuFaster);
}

TEST(SortModel, SettlesOnTheFasterSideOfAParallelSortOfAnyShape) {
  for (const Shape shape : {Shape::kRandom, Shape::kRepeats, Shape::kFewValues, Shape::kLongRuns,
                            Shape::kDescending, Shape::kAscending, Shape::kConstant}) {
    for (const std::size_t count : {20'000U, 100'000U}) {
      const SortJob job = in_pool(15, {kInt, count, shape});
      const Nanos gpu = 2 * gpu_with(0.05).time(job);
      for (const Nanos cpu : {0.7 * gpu, 2 * gpu, 20 * gpu}) {
        SortModel planner = planner_for(CpuSort::kJdkAvx512);
        play(planner, job, cpu, gpu, 5);
        EXPECT_LT(play(planner, job, cpu, gpu, 20) / std::min(cpu, gpu), 1.10)
            << static_cast<int>(shape) << " " << count << " " << cpu / gpu;
      }
    }
  }
}

TEST(SortModel, LowersTheFloorOfSortedKeysOnlyForAPoolThatSplitsThem) {
  const auto floor = [](unsigned threads) {
    return SortModel(CpuSort::kJdkAvx512)
        .floor(in_pool(threads, {kInt, 0, Shape::kAscending}))
        .value_or(0);
  };
  EXPECT_EQ(floor(7), floor(1));
  EXPECT_LT(floor(8), floor(1) / 2);
  EXPECT_GE(floor(8), 16'384);
}

TEST(SortModel, WeighsEachOperationByItsOwnCosts) {
  SortModel planner = planner_for(CpuSort::kJdkAvx512, 0.6);
  const auto choice = [&](Operation operation, std::size_t parts) {
    return planner.choose({kInt, 10'000'000, Shape::kRandom, operation, parts}, 0).reason;
  };
  EXPECT_EQ(choice(Operation::kArgsort, 0), Reason::kFaster);
  EXPECT_EQ(choice(Operation::kSelect, 1), Reason::kCpuFaster);
  EXPECT_EQ(choice(Operation::kSelect, 100), Reason::kFaster);
  EXPECT_EQ(choice(Operation::kSortRows, 5'000'000), Reason::kCpuFaster);
}

TEST(SortModel, KnowsHowManyKeysRepayAWait) {
  SortModel model(CpuSort::kJdkScalar);
  const Millis wait(500);
  const std::size_t least = model.least_to_repay(wait, {kInt, 0}).value_or(0);
  EXPECT_TRUE(model.choose({kInt, least}, 0).repays(wait));
  EXPECT_FALSE(model.choose({kInt, least / 100 * 99}, 0).repays(wait));
  EXPECT_EQ(model.least_to_repay(wait, {kByte, 0}), std::nullopt);
}

TEST(SortModel, AColdCpuKeepsTheJobsBelowTheFloor) {
  SortModel planner = planner_for(CpuSort::kJdkAvx2);
  const std::size_t floor = planner.floor({kInt, 0, Shape::kAscending}).value_or(0);
  ASSERT_GT(floor, 10'000);
  const SortJob below{kInt, floor * 8 / 9 - 1, Shape::kAscending};
  for (int call = 0; call < 10; ++call) {
    planner.record_cpu_time(below, std::chrono::milliseconds(50));
    EXPECT_EQ(planner.choose(below, 0).reason, Reason::kCpuFaster);
  }
}

}  // namespace
}  // namespace offload::test
