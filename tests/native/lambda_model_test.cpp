#include "plan/lambda_model.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "compiler/classfile/constant_pool.hpp"
#include "compiler/classfile/control_flow.hpp"
#include "plan/back_off.hpp"
#include "plan/patience.hpp"

namespace offload::test {
namespace {

using compiler::ConstantPool;
using compiler::ControlFlow;
using compiler::Refusal;
using Bytes = std::vector<std::uint8_t>;

constexpr Host kHost{.cpu_threads = 16};
constexpr std::size_t kMany = 10'000'000;

/// One float in and one out, for each element.
constexpr Demand mapping(std::size_t count) { return {count, 4 * count, 4 * count}; }

void record_gpu(LambdaModel& planner, Millis time) {
  const double third = time.count() / 3;
  planner.record_gpu_time(mapping(kMany), kHost, {third, third, third});
}

Reason choice(const LambdaModel& planner, const Demand& demand = mapping(kMany),
              const Host& host = kHost) {
  return planner.choose(demand, host, kForever).reason;
}

LambdaModel timed_on_cpu(Millis time, std::size_t count = kMany) {
  LambdaModel planner;
  planner.record_cpu_time(count, time);
  planner.record_cpu_time(count, time);
  return planner;
}

/// Plays calls whose true times are as given, and returns the share that the GPU ran.
double gpu_share(LambdaModel& planner, Millis cpu, Millis gpu, int calls = 2000) {
  int on_gpu = 0;
  for (int call = 0; call < calls; ++call) {
    if (choice(planner) == Reason::kFaster) {
      record_gpu(planner, gpu);
      ++on_gpu;
    } else {
      planner.record_cpu_time(kMany, cpu);
    }
  }
  return static_cast<double>(on_gpu) / calls;
}

TEST(LambdaModel, MemoryBoundWorkStaysOnTheCpu) {
  EXPECT_EQ(choice(LambdaModel()), Reason::kWarmingUp);
  LambdaModel planner = timed_on_cpu(Millis(1));
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
  EXPECT_EQ(gpu_share(planner, Millis(1), Millis(3)), 0);
}

TEST(LambdaModel, TheSameWorkGoesIfNothingHasToTravel) {
  EXPECT_EQ(choice(timed_on_cpu(Millis(1)), {.count = kMany}), Reason::kFaster);
}

TEST(LambdaModel, TheSitesTimeCanRuleTheGpuOutButNotIn) {
  EXPECT_EQ(LambdaModel().choose(mapping(kMany), kHost, Millis(1)).reason, Reason::kCpuFaster);
  EXPECT_EQ(LambdaModel().choose(mapping(kMany), kHost, Millis(1000)).reason, Reason::kWarmingUp);
}

TEST(LambdaModel, FewElementsStayHoweverHeavy) {
  const LambdaModel planner = timed_on_cpu(Millis(1000), 100);
  EXPECT_EQ(choice(planner, mapping(100)), Reason::kCpuFaster);
  EXPECT_EQ(choice(planner, mapping(1'000'000)), Reason::kFaster);
}

TEST(LambdaModel, AShardsTimesStandForTheWholeCall) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  planner.record_projection(kMany, Millis(200), 1);
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
  planner.record_projection(kMany, Millis(10), 1);
  EXPECT_EQ(choice(planner), Reason::kFaster);
  planner.record_projection(kMany, Millis(10), 50);
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
}

TEST(LambdaModel, AShardThatWinsNarrowlyIsFollowedByAWholeCall) {
  LambdaModel planner;
  planner.record_cpu_time(kMany, Millis(160));
  planner.record_projection(kMany, Millis(70), 1);
  EXPECT_EQ(choice(planner), Reason::kFaster);
  record_gpu(planner, Millis(70));
  EXPECT_EQ(choice(planner), Reason::kMeasuring);
}

TEST(LambdaModel, AShardThatLosesIsTriedAgainEachTimeTheJvmsWorkHasDoubled) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  std::vector<int> tries;
  for (int call = 3; call <= 100; ++call) {
    if (choice(planner) == Reason::kFaster) {
      tries.push_back(call);
      planner.record_try(kMany);
      if (tries.size() % 2 == 1) planner.record_projection(kMany, Millis(200), 1);
    }
    planner.record_cpu_time(kMany, Millis(100));
  }
  EXPECT_EQ(tries, std::vector({3, 6, 12, 24, 48, 96}));
}

TEST(LambdaModel, FewElementsGoIfThreadsCanShareThemAndTheTransfersPay) {
  const LambdaModel planner = timed_on_cpu(Millis(1000), 100);
  Demand rows = mapping(100);
  rows.lanes = 1000;
  EXPECT_EQ(choice(planner, rows), Reason::kFaster);
  rows.bytes_up = rows.bytes_down = 128 * kMiB;
  EXPECT_EQ(choice(timed_on_cpu(Millis(5), 100), rows), Reason::kCpuFaster);
}

TEST(LambdaModel, ASlowLinkOrALongWalkCountsAgainstTheGpu) {
  const LambdaModel planner = timed_on_cpu(Millis(10));
  Demand demand = mapping(kMany);
  EXPECT_EQ(choice(planner, demand), Reason::kFaster);
  EXPECT_EQ(choice(planner, demand, {.cpu_threads = 16, .link_slowness = 5}), Reason::kCpuFaster);
  demand.walk = Millis(10);
  EXPECT_EQ(choice(planner, demand), Reason::kCpuFaster);
}

TEST(LambdaModel, MeasuredTimesOverrideTheBestCase) {
  EXPECT_EQ(choice(timed_on_cpu(Millis(1))), Reason::kCpuFaster);
  LambdaModel planner = timed_on_cpu(Millis(100));
  EXPECT_EQ(choice(planner), Reason::kFaster);
  record_gpu(planner, Millis(150));
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
  EXPECT_NEAR(in_ms(planner.choose(mapping(kMany), kHost, kForever).gpu), 150, 0.01);
}

TEST(LambdaModel, OneColdRunOnTheJvmDoesNotSettleACloseCase) {
  LambdaModel planner;
  planner.record_cpu_time(kMany, Millis(8));
  EXPECT_EQ(choice(planner), Reason::kMeasuring);
  planner.record_cpu_time(kMany, Millis(2));
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
}

TEST(LambdaModel, AVeryColdJvmIsTimedAgainBeforeTheGpuHasLostMuch) {
  LambdaModel planner;
  planner.record_cpu_time(kMany, Millis(120));
  int on_gpu = 0;
  for (const double warming : {30, 12, 3, 3}) {
    for (; choice(planner) == Reason::kFaster; ++on_gpu) record_gpu(planner, Millis(8));
    planner.record_cpu_time(kMany, Millis(warming));
  }
  EXPECT_EQ(on_gpu, 16);
  EXPECT_EQ(choice(planner), Reason::kCpuFaster);
}

TEST(LambdaModel, TheLoserIsTimedAgainButRarely) {
  LambdaModel gpu_wins;
  gpu_wins.record_cpu_time(kMany, Millis(100));
  const double share = gpu_share(gpu_wins, Millis(100), Millis(50));
  EXPECT_GT(share, 0.98);
  EXPECT_LT(share, 0.995);

  LambdaModel cpu_wins = timed_on_cpu(Millis(100));
  const double rest = gpu_share(cpu_wins, Millis(100), Millis(200));
  EXPECT_GT(rest, 0.005);
  EXPECT_LT(rest, 0.02);
}

TEST(LambdaModel, ASideThatBecomesFasterTakesOver) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  gpu_share(planner, Millis(100), Millis(200));
  EXPECT_GT(gpu_share(planner, Millis(100), Millis(50)), 0.9);
  EXPECT_LT(gpu_share(planner, Millis(20), Millis(50)), 0.1);
}

TEST(LambdaModel, ManyShortArraysCostMoreThanTheirBytes) {
  const LambdaModel planner = timed_on_cpu(Millis(10));
  Demand demand = mapping(kMany);
  EXPECT_EQ(choice(planner, demand), Reason::kFaster);
  demand.arrays_up = demand.arrays_down = kMany / 10;
  EXPECT_EQ(choice(planner, demand), Reason::kCpuFaster);
}

TEST(LambdaModel, AKernelThatASlowUploadHidesHasNotShrunk) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  const auto jvm_ms_after = [&](const Phases& phases) {
    planner.record_gpu_time(mapping(kMany), kHost, phases, 16);
    return in_ms(planner.choose(mapping(kMany), kHost, kForever).cpu);
  };
  // The kernel takes 8 ms in all but the last.
  for (int call = 0; call < 3; ++call) EXPECT_NEAR(jvm_ms_after({4, 4, 1}), 100, 0.01);
  EXPECT_NEAR(jvm_ms_after({10, 0.5, 1}), 100, 0.01);
  EXPECT_NEAR(jvm_ms_after({10, 0.125, 1}), 25, 0.01);
}

TEST(LambdaModel, TimesTheJvmBeforeItTrustsAShrunkKernel) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  for (const double kernel_ms : {1.0, 1.0, 1.0, 0.001})
    planner.record_gpu_time(mapping(kMany), kHost, {20, kernel_ms, 1}, 1);
  EXPECT_EQ(choice(planner, mapping(kMany)), Reason::kMeasuring);
  planner.record_cpu_time(kMany, Millis(100));
  EXPECT_EQ(choice(planner, mapping(kMany)), Reason::kFaster);
}

TEST(LambdaModel, AKernelThatBeatsItsProjectionHasNotShrunk) {
  LambdaModel planner = timed_on_cpu(Millis(100));
  for (int round = 0; round < 3; ++round) {
    planner.record_projection(kMany, Millis(30), 1);
    for (int call = 0; call < 3; ++call) record_gpu(planner, Millis(3));
  }
  EXPECT_NEAR(in_ms(planner.choose(mapping(kMany), kHost, kForever).cpu), 100, 0.01);
}

TEST(BackOff, RepeatsItsDecisionUntilTheJvmHasRunLongEnough) {
  BackOff back_off;
  EXPECT_FALSE(back_off.decision(1000));
  back_off.begin({Reason::kTrap, "why"}, 1000, Millis(10));
  back_off.note_cpu_time(Millis(9));
  const Decision repeated = back_off.decision(1000).value_or(Decision{});
  EXPECT_EQ(repeated.reason, Reason::kTrap);
  EXPECT_EQ(repeated.problem, "why");
  back_off.note_cpu_time(Millis(1));
  EXPECT_FALSE(back_off.decision(1000));
}

TEST(BackOff, AMuchLargerCallIsJudgedAfresh) {
  BackOff back_off;
  back_off.begin({Reason::kCpuFaster}, 1000, Millis(10));
  EXPECT_TRUE(back_off.decision(1));
  EXPECT_TRUE(back_off.decision(2000));
  EXPECT_FALSE(back_off.decision(2100));
}

ControlFlow flow_of(Bytes code) { return ControlFlow({std::move(code), {}}); }

TEST(MalformedCode, EveryCutOfAMethodIsRefused) {
  using enum compiler::Opcode;
  // A table with the one key 0, whose two ways lead to the return.
  const Bytes whole{kWide, kIinc, 0, 1, 0, 1,  kSipush, 0,  0,      kTableswitch,
                    0,     0,     0, 0, 0, 19, 0,       0,  0,      0,
                    0,     0,     0, 0, 0, 0,  0,       19, kReturn};
  EXPECT_EQ(flow_of(whole).instruction_count, 4U);
  for (auto end = whole.begin(); end != whole.end(); ++end) {
    EXPECT_THROW(flow_of({whole.begin(), end}), Refusal) << end - whole.begin();
  }
}

TEST(MalformedCode, BadOpcodesJumpsAndTablesAreRefused) {
  using enum compiler::Opcode;
  const std::vector<Bytes> methods{
      {0xff, kReturn},
      {kNop, kWide, kGoto, 0xff, 0xff},
      {kGoto, 0, 1},
      {kGoto, 0, 3},
      {kGoto, 0xff, 0xff},
      {kNop, kGotoW, 0x7f, 0xff, 0xff, 0xff},
      {kTableswitch, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff},
      {kLookupswitch, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff}};
  for (const Bytes& method : methods) {
    EXPECT_THROW(flow_of(method), Refusal) << testing::PrintToString(method);
  }
}

TEST(MalformedCode, BadDescriptorsAreRefused) {
  for (const char* descriptor : {"", "I", "(", "(I", "(I)", "([", "(LName)V", "(X)V", "()X"}) {
    EXPECT_THROW(compiler::Signature{descriptor}, Refusal) << descriptor;
  }
}

TEST(MalformedCode, ACutOrUnknownConstantIsRefused) {
  for (const Bytes& pool : std::vector<Bytes>{{1, 0, 2, 'A'}, {5, 0, 0, 0, 0}, {7, 0}, {0}, {99}}) {
    EXPECT_THROW(ConstantPool{pool}, Refusal) << testing::PrintToString(pool);
  }
}

TEST(MalformedCode, AnIndexOfTheWrongConstantIsRefused) {
  // "A", the class A, a class that names itself, a long, and a field with no name and type.
  const ConstantPool pool(
      Bytes{1, 0, 1, 'A', 7, 0, 1, 7, 0, 3, 5, 0, 0, 0, 0, 0, 0, 0, 9, 9, 0, 2, 0, 1});
  EXPECT_EQ(pool.class_name(2), "A");
  EXPECT_EQ(pool.constant(4).bits, 9);
  for (const int index : {-1, 0, 1, 3, 4, 5, 6, 7}) {
    EXPECT_THROW(static_cast<void>(pool.class_name(index)), Refusal) << index;
    EXPECT_THROW(static_cast<void>(pool.reference(index)), Refusal) << index;
    EXPECT_THROW(static_cast<void>(pool.call_site(index)), Refusal) << index;
  }
  EXPECT_THROW(static_cast<void>(pool.constant(5)), Refusal);
}

}  // namespace
}  // namespace offload::test
