#include "plan/lambda_plan.hpp"

#include "fixtures.hpp"

namespace offload::test {
namespace {

/// A call that any GPU wins, and that has taken a millisecond to walk.
class PlanOfALambda : public ::testing::Test {
 protected:
  static constexpr std::size_t kCount = 10'000'000;

  [[nodiscard]] LambdaPlan plan() const {
    const LambdaPlan first = choose_side(kernel, call);
    return first.depends_on_readiness ? given_readiness(first, kernel, call, readiness) : first;
  }
  [[nodiscard]] Reason side() const { return plan().decision.reason; }
  [[nodiscard]] Course course() const { return plan().course; }
  [[nodiscard]] bool site_backs_off() const { return site.back_off.decision(kCount).has_value(); }

  void run_on_jvm(double ms) {
    call.expected_jvm_time = Millis(ms);
    kernel.model.record_cpu_time(kCount, Millis(ms));
    record_jvm_total(site, &kernel, site.jvm_time + Millis(ms));
  }
  void run_on_gpu(Reason reason, double kernel_ms = 1) {
    const Estimates estimates{.cpu_ms = in_ms(call.expected_jvm_time)};
    record_gpu_run(
        site, kernel,
        {.reason = reason, .estimates = estimates, .phases = {0, kernel_ms, 0}, .pieces = 1},
        call.demand, call.host);
  }

  [[nodiscard]] bool prepares(double cpu_ms, RunningTimes running = {}, bool open = false) const {
    const Nanos promised =
        promised_saving(kernel, call.demand, call.host, Millis(cpu_ms), running, open);
    return repays_preparing(promised, promised, {}, open);
  }

  /// For how many milliseconds of the JVM's the condition holds.
  template <class Condition>
  int lasts(const Condition& condition) {
    int ms = 0;
    for (; condition(); ++ms) run_on_jvm(1);
    return ms;
  }

  SiteHistory site{.back_off = {}, .translating = {}, .is_steady = true};
  KernelHistory kernel;
  Readiness readiness{.gpu_is_open = true, .kernel_is_loaded = true};
  LambdaFacts call{.demand = {.count = kCount, .walk = Millis(1)}, .host = {.cpu_threads = 16}};
};

TEST_F(PlanOfALambda, IsSharedUntilTheGpuIsReadyAndHasBeenTimed) {
  EXPECT_EQ(course(), Course::kShared);
  run_on_jvm(1000);
  readiness.kernel_is_loaded = false;
  EXPECT_EQ(course(), Course::kShared);
  EXPECT_TRUE(plan().wants_preparing);
  readiness.kernel_is_loaded = true;
  EXPECT_EQ(course(), Course::kShared);
  EXPECT_EQ(side(), Reason::kMeasuring);
  record_shard(kernel, kCount, Millis(10), 1);
  EXPECT_EQ(course(), Course::kGpu);
  EXPECT_LT(plan().patience.launch, Millis(130));
  record_shard(kernel, kCount, Millis(2000), 1);
  EXPECT_EQ(course(), Course::kJvm);
}

TEST_F(PlanOfALambda, IsTriedOnTheGpuWithinADeadlineIfSharingCannotTimeIt) {
  run_on_jvm(5);
  run_on_jvm(5);
  EXPECT_EQ(course(), Course::kGpu);
  EXPECT_EQ(plan().patience.launch, Millis(5) + tuning::kOverrunSlack);
  kernel = {};
  run_on_jvm(400);
  kernel.shared_to_measure = tuning::kMostSharedToMeasure;
  EXPECT_EQ(course(), Course::kGpu);
  EXPECT_EQ(plan().patience.launch, Millis(100) + tuning::kOverrunSlack);
}

TEST_F(PlanOfALambda, IsNotCondemnedByABriefShardUntilAWholeCallHasFailed) {
  Progress progress{.count = kCount, .workers = 16, .per_element = Millis(128) / kCount};
  EXPECT_TRUE(may_project(kernel, progress, Millis(1), Millis(32)));
  EXPECT_FALSE(may_project(kernel, progress, Millis(5), Millis(160)));
  EXPECT_TRUE(may_project(kernel, progress, Millis(20), Millis(640)));
  run_on_gpu(Reason::kCpuFaster);
  EXPECT_TRUE(may_project(kernel, progress, Millis(5), Millis(160)));
}

TEST_F(PlanOfALambda, IsNotJudgedByAllElementsOfASearchInWhichTheGpuLeads) {
  Progress progress{
      .count = kCount, .workers = 16, .per_element = Millis(1000) / kCount, .may_end_early = true};
  EXPECT_FALSE(may_project(kernel, progress, Millis(20), Millis(120)));
  EXPECT_TRUE(may_project(kernel, progress, Millis(100), Millis(3200)));
  progress.workers = 0;
  EXPECT_TRUE(may_project(kernel, progress, Millis(20), Millis(120)));
}

TEST_F(PlanOfALambda, IsForgivenAFewSlowUploadsIfItIsSurveyed) {
  call.demand.is_surveyed = true;
  run_on_jvm(5);
  run_on_jvm(5);
  for (int upload = 0; upload <= tuning::kColdUploads; ++upload) {
    ASSERT_EQ(course(), Course::kGpu);
    EXPECT_EQ(plan().patience.upload > tuning::kColdUpload, upload < tuning::kColdUploads);
    record_gpu_run(site, kernel, {.reason = Reason::kFaster, .phases = {100, 1, 0}, .pieces = 1},
                   call.demand, call.host);
  }
  EXPECT_EQ(side(), Reason::kCpuFaster);
}

TEST_F(PlanOfALambda, IsJudgedByTheKernelAloneWhileItsUploadsMayBeCold) {
  call.demand.is_surveyed = true;
  call.demand.bytes_up = 64 * kMiB;
  const double modelled = in_ms(LambdaModel::transfer_time(call.demand, call.host));
  const auto side_after = [&](Phases phases) {
    kernel = {};
    run_on_jvm(2 * modelled + 2);
    run_on_jvm(2 * modelled + 2);
    record_gpu_run(site, kernel, {.reason = Reason::kFaster, .phases = phases, .pieces = 1},
                   call.demand, call.host);
    return kernel.model.choose(call.demand, call.host, call.expected_jvm_time).reason;
  };
  EXPECT_EQ(side_after({2.5 * modelled, 0.5, 0}), Reason::kFaster);
  EXPECT_EQ(side_after({2.5 * modelled, 2 * modelled, 0}), Reason::kCpuFaster);
}

TEST_F(PlanOfALambda, GoesInShardsForWantOfRoomForAWatchdogOrForFurtherGpus) {
  run_on_jvm(60'000);
  record_shard(kernel, kCount, Millis(2000), 1);
  const Readiness plain = readiness;
  EXPECT_EQ(course(), Course::kGpu);
  readiness.has_watchdog = true;
  EXPECT_EQ(course(), Course::kInShards);
  (readiness = plain).gpus = 2;
  EXPECT_EQ(course(), Course::kInShards);
  (readiness = plain).lack_of_room = {Reason::kDeviceMemory};
  EXPECT_EQ(course(), Course::kInShards);
  call.divisible = false;
  EXPECT_EQ(side(), Reason::kDeviceMemory);
}

TEST_F(PlanOfALambda, StartsCudaForALoneCallOnlyIfItsRestRepaysTheStartAndTheExit) {
  EXPECT_FALSE(prepares(700, {Millis(50), Millis(650)}));
  EXPECT_FALSE(prepares(5000, {Millis(4400), Millis(600)}));
  EXPECT_TRUE(prepares(800, {Millis(50), Millis(750)}));
  EXPECT_TRUE(prepares(30, {Millis(5), Millis(25)}, true));
}

TEST_F(PlanOfALambda, StartsCudaForRepeatedCallsOnceTheyWouldHaveSavedWhatItCosts) {
  run_on_jvm(200);
  EXPECT_FALSE(prepares(200));
  run_on_jvm(200);
  EXPECT_TRUE(prepares(200));
  // The first calls were cold, and the transfers alone take as long as a warm one.
  call.demand.bytes_up = 256 * kMiB;
  EXPECT_FALSE(prepares(6));
  EXPECT_FALSE(prepares(6, {}, true));
}

TEST_F(PlanOfALambda, StartsCudaForAKernelThatSeemsToTrapOnlyOnceThatCostsLittle) {
  call.demand.seems_to_trap = true;
  run_on_jvm(4000);
  EXPECT_FALSE(prepares(4000));
  EXPECT_TRUE(prepares(4000, {}, true));
  run_on_jvm(4000);
  EXPECT_TRUE(prepares(4000));
}

TEST_F(PlanOfALambda, SkipsTheModelIfItIsForcedOrUsesDeviceArrays) {
  run_on_jvm(0.01);
  EXPECT_EQ(side(), Reason::kCpuFaster);
  call.refusal = {Reason::kNoCompiler};
  EXPECT_EQ(side(), Reason::kNoCompiler);
  call.uses_device_arrays = true;
  EXPECT_EQ(side(), Reason::kFaster);
  EXPECT_FALSE(choose_side(kernel, call).depends_on_readiness);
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
    run_on_gpu(reason);
    return lasts([&] { return side() == Reason::kTrap; });
  };
  EXPECT_EQ(back_off_after(Reason::kTrap), 20);
  EXPECT_EQ(back_off_after(Reason::kTrap), 40);
  EXPECT_EQ(back_off_after(Reason::kFaster), 0);
  EXPECT_EQ(back_off_after(Reason::kTrap), 20);
}

TEST_F(PlanOfALambda, IsSharedAfterASetbackUnlessJoiningWasInVainToo) {
  run_on_jvm(1000);
  run_on_gpu(Reason::kTrap);
  EXPECT_EQ(course(), Course::kShared);
  record_join_in_vain(kernel, {Reason::kTrap}, kCount, Millis(1));
  EXPECT_EQ(course(), Course::kJvm);
}

TEST_F(PlanOfALambda, SkipsTheWalkForLongerOnceItsSideIsSettled) {
  const auto back_off_after = [&](Reason reason) {
    record_look_in_vain(site, {reason}, kCount, Millis(1));
    return lasts([&] { return site_backs_off(); });
  };
  EXPECT_EQ(back_off_after(Reason::kMeasuring), 10);
  EXPECT_EQ(back_off_after(Reason::kWarmingUp), 100);
  EXPECT_EQ(back_off_after(Reason::kCpuFaster), 200);
}

TEST_F(PlanOfALambda, WaitsForAColdSurveyNoLongerThanItsRehearsalLasts) {
  const auto back_off_after = [&](Nanos spent) {
    record_cold_walk(site, kCount, spent);
    return lasts([&] { return site_backs_off(); });
  };
  EXPECT_EQ(back_off_after(Millis(1)), 100);
  EXPECT_EQ(back_off_after(Millis(50)), 200);
}

TEST_F(PlanOfALambda, KeepsLookingAtASiteWhoseOtherCallsGain) {
  run_on_jvm(17);
  run_on_gpu(Reason::kFaster);
  record_look_in_vain(site, {Reason::kCpuFaster}, kCount, Millis(1));
  EXPECT_FALSE(site_backs_off());
  record_look_in_vain(site, {Reason::kCpuFaster}, kCount, Millis(1));
  EXPECT_TRUE(site_backs_off());
}

TEST_F(PlanOfALambda, IsRepeatedWithoutAForecastOnlyIfThatCannotChangeIt) {
  const auto needs_forecast = [&](Reason reason, Course uncertain) {
    record_look_in_vain(site, {reason}, kCount, Millis(1));
    const Shortcut shortcut = shortcut_for(site, kCount, uncertain, false);
    EXPECT_EQ(shortcut.standing.value_or(Decision{Reason::kFaster}).reason, reason);
    EXPECT_GT(shortcut.stands_for, Nanos());
    return shortcut.needs_forecast;
  };
  EXPECT_FALSE(needs_forecast(Reason::kCpuFaster, Course::kShared));
  EXPECT_TRUE(needs_forecast(Reason::kWarmingUp, Course::kJvm));
  site.is_steady = false;
  EXPECT_FALSE(needs_forecast(Reason::kWarmingUp, Course::kJvm));
  EXPECT_TRUE(needs_forecast(Reason::kWarmingUp, Course::kShared));
  site.was_refused = true;
  EXPECT_FALSE(needs_forecast(Reason::kUntranslatable, Course::kShared));
}

TEST_F(PlanOfALambda, LeavesItsWalkToAnotherThreadOnlyIfItLastsForThat) {
  EXPECT_TRUE(shortcut_for(site, kCount, Course::kShared, false).needs_forecast);
  EXPECT_FALSE(shortcut_for(site, kCount, Course::kShared, true).needs_forecast);
  EXPECT_FALSE(shortcut_for(site, kCount, Course::kJvm, false).needs_forecast);
  site.outran_look = true;
  const Shortcut shortcut = shortcut_for(site, kCount, Course::kShared, false);
  EXPECT_FALSE(shortcut.needs_forecast);
  EXPECT_FALSE(shortcut.standing.has_value());
}

TEST_F(PlanOfALambda, NeverBacksOffIfItIsForced) {
  run_on_gpu(Reason::kDeviceFault);
  call.forced = Reason::kAboveThreshold;
  EXPECT_EQ(side(), Reason::kAboveThreshold);
  EXPECT_EQ(plan().patience.launch, kForever);
}

TEST_F(PlanOfALambda, CountsTheJvmsTimeForItsSiteEvenWithNoKernel) {
  record_refusal(site, {Reason::kUntranslatable}, kCount, Millis(1));
  record_change(site, Millis(10));
  record_jvm_total(site, nullptr, Millis(99));
  EXPECT_TRUE(site_backs_off());
  EXPECT_GT(site.translating.left(), Nanos());
  record_jvm_total(site, nullptr, Millis(101));
  EXPECT_FALSE(site_backs_off());
  EXPECT_LT(site.translating.left(), Nanos());
}

TEST(TimeOfASite, GoesToAKernelOnlyIfThatFitsItsCallsTwiceRunning) {
  SiteHistory site;
  KernelHistory one;
  KernelHistory other;
  const auto look_after = [&](double ms, KernelHistory& kernel, int variant) {
    record_jvm_total(site, nullptr, site.jvm_time + Millis(ms));
    record_fit(site, kernel, variant, Millis(1));
    return in_ms(kernel.jvm_time);
  };
  EXPECT_EQ(look_after(300, one, 1), 0);
  EXPECT_EQ(look_after(2, one, 1), 302);
  EXPECT_EQ(look_after(500, other, 2), 1);
  EXPECT_EQ(look_after(500, one, 1), 303);
}

TEST(Preparing, CountsThePromisesOfAllSitesAndTheSizeOfTheCode) {
  EXPECT_FALSE(repays_preparing(Millis(100), Millis(200), {}, false));
  EXPECT_TRUE(repays_preparing(Millis(100), Millis(400), {}, false));
  EXPECT_FALSE(repays_preparing(Millis(1000), Millis(1000), Millis(5000), true));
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

TEST(LaunchCount, LeavesEachLaunchEnoughBytesAndThreads) {
  EXPECT_EQ(launch_count(0, 1'000'000, 1000), 1);
  EXPECT_EQ(launch_count(7 * kMiB, 1'000'000, 1000), 3);
  EXPECT_EQ(launch_count(1024 * kMiB, 5500, 1000), 5);
  EXPECT_EQ(launch_count(1024 * kMiB, 1'000'000, 1000), tuning::kMostLaunches);
}

}  // namespace
}  // namespace offload::test
