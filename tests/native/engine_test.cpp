#include <latch>

#include "fixtures.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

TEST(Engine, AThresholdReplacesTheCostModel) {
  Rig rig({.threshold = 500}, host_platform());
  EXPECT_EQ(sort_ints(rig.sorter, 499).reason, Reason::kBelowThreshold);
  EXPECT_EQ(rig.runtime.context(), nullptr);
  EXPECT_EQ(sort_ints(rig.sorter, 500).reason, Reason::kAboveThreshold);
  EXPECT_EQ(rig.engine.threshold(kInt), 500);
}

TEST(Engine, NeverStartsTheGpuWhenOff) {
  Rig rig({.mode = Mode::kOff}, host_platform());
  EXPECT_FALSE(rig.sorter.warm_up());
  EXPECT_EQ(sort_ints(rig.sorter, 100'000).reason, Reason::kDisabled);
  EXPECT_EQ(rig.runtime.context(), nullptr);
}

TEST(Engine, RefusesAnEmptyJobAndOneTooLarge) {
  Rig rig(kEnforced, host_platform());
  EXPECT_EQ(sort_ints(rig.sorter, 0).reason, Reason::kTooSmall);
  EXPECT_EQ(rig.engine.plan({kInt, kMaxDeviceKeys}).reason, Reason::kEnforced);
  EXPECT_EQ(rig.engine.plan({kInt, kMaxDeviceKeys + 1}).reason, Reason::kTooLarge);
}

TEST(Engine, SortsOnTheCpuWhileTheGpuStarts) {
  std::latch may_open(1);
  Rig rig({}, host_platform({.on_open = [&](const DeviceInfo&) { may_open.wait(); }}));
  // Either call would hang if it waited for the device.
  EXPECT_EQ(sort_ints(rig.sorter, 200'000).reason, Reason::kWarmingUp);
  EXPECT_EQ(sort_ints(rig.sorter, 200'000).reason, Reason::kWarmingUp);
  may_open.count_down();
  EXPECT_TRUE(eventually([&] { return rig.runtime.context() != nullptr; }));
}

TEST(Engine, WaitsForTheStartOnlyIfTheJobRepaysIt) {
  Rig rig({}, host_platform(), CpuSort::kJdkScalar);
  EXPECT_EQ(rig.engine.plan({kInt, 999}).reason, Reason::kTooSmall);
  EXPECT_EQ(rig.engine.plan({kInt, 5000}).reason, Reason::kWarmingUp);
  EXPECT_EQ(rig.engine.plan({kInt, 1'000'000}).reason, Reason::kWarmingUp);
  EXPECT_EQ(rig.engine.plan({kInt, 100'000'000, Shape::kAscending}).reason, Reason::kWarmingUp);
  const Decision large = rig.engine.plan({kInt, 100'000'000});
  EXPECT_EQ(large.reason, Reason::kFaster);
  EXPECT_LT(large.estimates.gpu_ms, large.estimates.cpu_ms);
  EXPECT_THAT(explain(large), ::testing::StartsWith("gpu (faster): expected "));
}

using CostModel = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, CostModel, each_backend(), backend_name);

TEST_P(CostModel, MeasuresTheDeviceWithinAMemoryCap) {
  Rig rig({.device_memory = 4 * kMiB}, platform());
  ASSERT_TRUE(rig.sorter.warm_up());
  EXPECT_LE(rig.runtime.open().held().device_bytes, 4 * kMiB);
  const Decision decision = sort_ints(rig.sorter, 1000);
  EXPECT_EQ(decision.reason, Reason::kCpuFaster);
  EXPECT_GT(decision.estimates.gpu_ms, decision.estimates.cpu_ms);
}

TEST_P(CostModel, MeasuresAgainAfterAFaultSpoiltTheFirstTry) {
  Faults faults;
  Rig rig({}, with_faults(platform(), faults), CpuSort::kJdkScalar);
  faults.fail_at(20, false);
  ASSERT_TRUE(rig.sorter.warm_up());
  ASSERT_TRUE(faults.fired());
  const auto expected_gpu_ms = [&] { return rig.engine.plan({kInt, 8000}).estimates.gpu_ms; };
  const double unmeasured = expected_gpu_ms();
  EXPECT_TRUE(eventually([&] { return expected_gpu_ms() < unmeasured; }));
}

TEST(CostModelOnCuda, CalibratesBetweenLargeCallsWithoutASecondBlock) {
  if (devices().empty()) GTEST_SKIP() << "no GPU";
  Rig rig({}, cuda_platform());
  std::vector keys = random_keys<std::int32_t>(30'000'000);
  SpanArray array(std::as_writable_bytes(std::span(keys)));
  const auto sort = [&] {
    return rig.engine.run({kInt, keys.size()}, {Reason::kFaster}, {&array});
  };
  ASSERT_TRUE(sort().on_gpu());
  const std::size_t one_call = rig.runtime.open().held().pinned_bytes;
  const std::jthread calibration([&] { rig.sorter.warm_up(); });
  for (int call = 0; call < 30; ++call) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    ASSERT_TRUE(sort().on_gpu());
  }
  EXPECT_EQ(rig.runtime.open().held().pinned_bytes, one_call);
}

TEST(CostModelOnCuda, FillsThePoolsInTheBackgroundForAJobThatWinsOnlyWithThem) {
  if (devices().empty()) GTEST_SKIP() << "no GPU";
  Rig rig({.idle_timeout = std::chrono::seconds(1)}, cuda_platform(), CpuSort::kJdkScalar);
  ASSERT_TRUE(rig.sorter.warm_up());
  GpuContext& context = rig.runtime.open();
  ASSERT_TRUE(eventually([&] { return context.held().pinned_bytes == 0; }));
  const SortJob job{kInt, 30'000};
  EXPECT_EQ(rig.engine.plan(job).reason, Reason::kWarmingUp);
  EXPECT_TRUE(eventually([&] { return rig.engine.plan(job).reason == Reason::kFaster; }));
}

}  // namespace
}  // namespace offload::test
