#include "plan/lambda_plan.hpp"

#include "fixtures.hpp"

namespace offload::test {
namespace {

/// A call that any GPU wins, and that has taken a millisecond to walk.
class PlanOfALambda : public ::testing::Test {
 protected:
  static constexpr std::size_t kCount = 10'000'000;

  [[nodiscard]] Reason side() const { return choose_side(kernel, call).decision.reason; }
  [[nodiscard]] bool site_backs_off() const {
    return standing_decision(site, kCount, false).has_value();
  }
  void run_on_jvm(double ms) { record_jvm_run(site, &kernel, kCount, Millis(ms)); }

  /// For how many milliseconds of the JVM's the condition holds.
  template <class Condition>
  int lasts(const Condition& condition) {
    int ms = 0;
    for (; condition(); ++ms) run_on_jvm(1);
    return ms;
  }

  SiteHistory site;
  KernelHistory kernel{LambdaModel(5000)};
  LambdaFacts call{.demand = {.count = kCount, .walk = Millis(1)}, .host = {.cpu_threads = 16}};
};

TEST_F(PlanOfALambda, WaitsOnlyForASetupThatItRepays) {
  const Verdict verdict = choose_side(kernel, call).if_ready.value_or(Verdict{});
  ASSERT_GT(verdict.cpu, tuning::kCompilation + verdict.gpu);
  EXPECT_EQ(verdict.decision_after(setup_time({.gpu_is_open = true})).reason, Reason::kFaster);
  const Decision cold = verdict.decision_after(setup_time({}));
  EXPECT_EQ(cold.reason, Reason::kWarmingUp);
  EXPECT_NEAR(cold.estimates.gpu_ms, in_ms(verdict.gpu) + 950, 1e-6);
  EXPECT_EQ(setup_time({true, true, Millis(3)}), Millis(3));
}

TEST_F(PlanOfALambda, IsPreparedOnceTheJvmHasSpentEnoughOnCallsThatTheGpuShouldWin) {
  const auto worth = [&](double ms, bool finished) {
    return worth_preparing(kernel, call.demand, call.host, Millis(ms), finished);
  };
  EXPECT_FALSE(choose_side(kernel, call).worth_preparing);
  EXPECT_FALSE(worth(3, false));
  EXPECT_TRUE(worth(4, false));
  run_on_jvm(3);
  EXPECT_FALSE(worth(3, true));
  run_on_jvm(3);
  EXPECT_TRUE(worth(3, true));
  EXPECT_TRUE(choose_side(kernel, call).worth_preparing);
  call.demand.bytes_up = 1024 * kMiB;
  EXPECT_FALSE(worth(3, true));
}

TEST_F(PlanOfALambda, SkipsTheModelIfItIsForcedOrUsesDeviceArrays) {
  run_on_jvm(0.01);
  EXPECT_EQ(side(), Reason::kCpuFaster);
  call.refusal = {Reason::kNoCompiler};
  EXPECT_EQ(side(), Reason::kNoCompiler);
  call.uses_device_arrays = true;
  EXPECT_EQ(side(), Reason::kFaster);
  EXPECT_FALSE(choose_side(kernel, call).if_ready);
  call.forced = Reason::kEnforced;
  EXPECT_EQ(side(), Reason::kEnforced);
}

TEST_F(PlanOfALambda, PassesAnObstacleOnlyIfItWaitsAndAnInitialiserMayCureIt) {
  call.obstacle = {Reason::kWarmingUp};
  EXPECT_EQ(side(), Reason::kWarmingUp);
  call.forced = Reason::kEnforced;
  EXPECT_EQ(side(), Reason::kEnforced);
  call.obstacle = {Reason::kUntranslatable};
  EXPECT_EQ(side(), Reason::kUntranslatable);
}

TEST_F(PlanOfALambda, BacksOffTwiceAsLongAfterEachSetbackUntilACallSucceeds) {
  const auto back_off_after = [&](Reason reason) {
    record_gpu_run(kernel, {.reason = reason, .phases = {0, 1, 0}, .pieces = 1}, call.demand,
                   call.host);
    return lasts([&] { return side() == Reason::kTrap; });
  };
  EXPECT_EQ(back_off_after(Reason::kTrap), 20);
  EXPECT_EQ(back_off_after(Reason::kTrap), 40);
  EXPECT_EQ(back_off_after(Reason::kFaster), 0);
  EXPECT_EQ(back_off_after(Reason::kTrap), 20);
}

TEST_F(PlanOfALambda, SkipsTheWalkForLongerOnceItsSideIsSettled) {
  const auto backs_off = [&] { return site_backs_off(); };
  record_walk_in_vain(site, {Reason::kMeasuring}, call.demand);
  EXPECT_EQ(lasts(backs_off), 10);
  record_walk_in_vain(site, {Reason::kCpuFaster}, call.demand);
  EXPECT_EQ(lasts(backs_off), 200);
  record_refusal(site, {Reason::kUntranslatable}, kCount, Millis(1));
  EXPECT_EQ(lasts(backs_off), 50);
}

TEST_F(PlanOfALambda, NeverBacksOffIfItIsForced) {
  record_gpu_run(kernel, {Reason::kDeviceFault}, call.demand, call.host);
  record_refusal(site, {Reason::kHostMemory}, kCount, Millis(1));
  EXPECT_FALSE(standing_decision(site, kCount, true));
  call.forced = Reason::kAboveThreshold;
  EXPECT_EQ(side(), Reason::kAboveThreshold);
}

TEST_F(PlanOfALambda, CountsTheJvmsTimeForItsSiteEvenWithNoKernel) {
  record_refusal(site, {Reason::kUntranslatable}, kCount, Millis(1));
  EXPECT_TRUE(site_backs_off());
  record_jvm_run(site, nullptr, kCount, Millis(51));
  EXPECT_FALSE(site_backs_off());
}

TEST(LinkSlowness, FollowsLargeUploadsByDegrees) {
  const Host host{.cpu_threads = 16};
  const Demand large{.bytes_up = 64 * kMiB};
  const double modelled = in_ms(LambdaModel::transfer_time(large, host));
  EXPECT_EQ(next_link_slowness(host, {.bytes_up = kMiB}, {.upload_ms = 100}), 1);
  EXPECT_DOUBLE_EQ(next_link_slowness(host, large, {.upload_ms = modelled / 2}), 0.75);
  EXPECT_DOUBLE_EQ(next_link_slowness(host, large, {.upload_ms = 100 * modelled}), 1.5);
}

TEST(Arena, GrowsWellBeyondWhatWasWantedUpToItsLimit) {
  EXPECT_EQ(next_arena_bytes(300), 2048);
  EXPECT_EQ(next_arena_bytes(3 * kMiB), tuning::kMostArenaBytes);
  EXPECT_EQ(next_arena_bytes(tuning::kMostArenaBytes + 1), std::nullopt);
}

TEST(ShardCount, LeavesEachShardEnoughBytesAndThreads) {
  EXPECT_EQ(shard_count(0, 1'000'000, 1000), 1);
  EXPECT_EQ(shard_count(7 * kMiB, 1'000'000, 1000), 3);
  EXPECT_EQ(shard_count(1024 * kMiB, 5500, 1000), 5);
  EXPECT_EQ(shard_count(1024 * kMiB, 1'000'000, 1000), tuning::kMostShards);
}

}  // namespace
}  // namespace offload::test
