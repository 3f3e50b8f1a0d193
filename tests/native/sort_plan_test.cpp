#include "plan/sort_plan.hpp"

#include "fixtures.hpp"

namespace offload::test {
namespace {

constexpr SortJob kMillionInts{kInt, 1'000'000};
constexpr Verdict kWinsBy8Ms{Reason::kFaster, Millis(10), Millis(2)};

SortPlan plan_with(const SortSetup& setup, const Verdict& verdict = kWinsBy8Ms) {
  return weigh_setup(kMillionInts, verdict, setup);
}

TEST(PlanOfASort, FollowsTheOptionsBeforeTheModel) {
  EXPECT_EQ(reason_to_decline({.mode = Mode::kOff}, kMillionInts), Reason::kDisabled);
  EXPECT_EQ(reason_to_decline({}, {kInt, 999}), Reason::kTooSmall);
  EXPECT_EQ(reason_to_decline(kEnforced, {kInt, 1}), std::nullopt);
  EXPECT_EQ(reason_to_decline({.threshold = 10}, {kInt, 9}), Reason::kBelowThreshold);
  EXPECT_EQ(forced_reason(false, {}), std::nullopt);
  EXPECT_EQ(forced_reason(false, {.threshold = 10}), Reason::kAboveThreshold);
  EXPECT_EQ(forced_reason(true, {.threshold = 10}), Reason::kEnforced);
}

TEST(PlanOfASort, LeavesAnAllocationThatItCannotRepayToTheBackground) {
  const SortPlan quick = plan_with({true, 1, Millis(7)});
  EXPECT_EQ(quick.decision.reason, Reason::kFaster);
  EXPECT_FALSE(quick.fills_pools);
  const SortPlan slow = plan_with({true, 1, Millis(9)});
  EXPECT_EQ(slow.decision.reason, Reason::kWarmingUp);
  EXPECT_TRUE(slow.fills_pools);
  const SortPlan cold = plan_with({});
  EXPECT_EQ(cold.decision.reason, Reason::kWarmingUp);
  EXPECT_DOUBLE_EQ(cold.decision.estimates.gpu_ms, 552);
  EXPECT_FALSE(cold.fills_pools);
}

TEST(PlanOfASort, GoesInPiecesOnlyIfThatStillWins) {
  EXPECT_EQ(plan_with({true, 2}).decision.reason, Reason::kFaster);
  const Decision lost = plan_with({true, 100}).decision;
  EXPECT_EQ(lost.reason, Reason::kDeviceMemory);
  EXPECT_THAT(lost.problem, ::testing::HasSubstr("only in 100 pieces"));
}

TEST(PlanOfASort, RepeatsAShortageOnlyIfItWouldAllocate) {
  const Decision shortage{Reason::kHostMemory};
  EXPECT_EQ(plan_with({true, 1, Millis(1), shortage}).decision.reason, Reason::kHostMemory);
  EXPECT_EQ(plan_with({true, 1, {}, shortage}).decision.reason, Reason::kFaster);
}

TEST(PlanOfASort, DoubtsACalibrationThatLosesAnEasyJobOnAnIdleLink) {
  const Verdict lost{Reason::kCpuFaster, Millis(10), Millis(20)};
  EXPECT_TRUE(casts_doubt_on_calibration(kMillionInts, lost, 0));
  EXPECT_FALSE(casts_doubt_on_calibration(kMillionInts, lost, 1));
  EXPECT_FALSE(casts_doubt_on_calibration(kMillionInts, kWinsBy8Ms, 0));
  EXPECT_FALSE(casts_doubt_on_calibration({kInt, 100'000'000}, lost, 0));
}

}  // namespace
}  // namespace offload::test
