#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fcntl.h>

#include <bitset>
#include <future>
#include <optional>
#include <random>

#include "device/host_os.hpp"
#include "fixtures.hpp"
#include "keep/page_watch.hpp"
#include "keep/path_gate.hpp"
#include "keep/range_set.hpp"
#include "plan/keep_plan.hpp"
#include "plan/lambda_plan.hpp"
#include "plan/tuning.hpp"

namespace offload::test {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

TEST(RangeSet, IsTheSameAsASetOfBits) {
  constexpr std::size_t kEnd = 64;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  RangeSet set;
  std::bitset<kEnd> bits;
  for (int step = 0; step < 2000; ++step) {
    const std::size_t start = random() % kEnd;
    const Range range{start, std::min(kEnd, start + random() % 12)};
    const bool adds = random() % 2 == 0;
    bool meets = false;
    for (std::size_t at = range.start; at < range.end; ++at) meets |= bits[at];
    ASSERT_EQ(set.meets(RangeSet(range)), meets);
    adds ? set.add(range) : set.remove(range);
    for (std::size_t at = range.start; at < range.end; ++at) bits[at] = adds;
    std::vector<Range> singles;
    for (std::size_t at = 0; at < kEnd; ++at) singles.push_back({at, bits[at] ? at + 1 : at});
    std::erase_if(singles, [](Range one) { return one.is_empty(); });
    ASSERT_EQ(set, RangeSet(singles));
    ASSERT_EQ(set.bytes(), bits.count());
  }
  EXPECT_EQ(RangeSet({{9, 10}, {0, 2}, {4, 6}}, 2), RangeSet({{0, 6}, {9, 10}}));
}

TEST(PathGate, OpensOnceTheEarlierPassesAreBack) {
  PathGate gate;
  std::optional<PathGate::Pass> pass(gate);
  std::future<void> waiter = std::async(std::launch::async, [&] { gate.wait_for_passes(); });
  EXPECT_EQ(waiter.wait_for(milliseconds(50)), std::future_status::timeout);
  EXPECT_TRUE(gate.has_passes());
  pass.reset();
  waiter.get();
  EXPECT_FALSE(gate.has_passes());
}

class WatchedPages : public ::testing::Test {
 protected:
  static constexpr std::size_t kPages = 2048;

  void SetUp() override {
    if (watch.obstacle()) GTEST_SKIP() << *watch.obstacle();
    map(nullptr);
    std::fill_n(memory, kPages * os::kPageBytes, 'x');
  }
  void TearDown() override { munmap(memory, kPages * os::kPageBytes); }

  void map(void* at) {
    memory = static_cast<char*>(mmap(at, kPages * os::kPageBytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | (at == nullptr ? 0 : MAP_FIXED),
                                     -1, 0));
  }
  [[nodiscard]] RangeSet pages(std::size_t first, std::size_t end) const {
    const auto start = reinterpret_cast<std::uintptr_t>(memory);
    return RangeSet(Range{start + first * os::kPageBytes, start + end * os::kPageBytes});
  }

  PageWatch watch;
  char* memory = nullptr;
};

TEST_F(WatchedPages, AWriteReachesEveryAreaThatHasItsPageOnce) {
  PageWatch::Area one(watch, true);
  PageWatch::Area other(watch, true);
  ASSERT_TRUE(one.add(pages(0, 8)));
  memory[5 * os::kPageBytes] = 1;
  ASSERT_TRUE(other.add(pages(4, 12)));
  EXPECT_EQ(other.take_written(), RangeSet());
  EXPECT_EQ(one.take_written(), pages(5, 6));
  memory[6 * os::kPageBytes] = 1;
  EXPECT_EQ(one.take_written(), pages(6, 7));
  EXPECT_EQ(other.take_written(), pages(6, 7));
  EXPECT_EQ(one.take_written(), RangeSet());
}

TEST_F(WatchedPages, ThePinOfOneByteIsFoundAndLookingWritesNothing) {
  if (devices().empty()) GTEST_SKIP() << "no GPU";
  const std::unique_ptr<Device> device = cuda_platform()->open(devices().front());
  const std::span all = std::as_writable_bytes(std::span(memory, kPages * os::kPageBytes));
  const std::span one = all.subspan(10 * os::kPageBytes + 1000, 1);
  device->pin(one);
  EXPECT_TRUE(device->may_be_pinned(all));
  EXPECT_FALSE(device->may_be_pinned(all.last(all.size() / 2)));
  device->unpin(one);
  PageWatch::Area area(watch, true);
  ASSERT_TRUE(area.add(pages(0, kPages)));
  EXPECT_FALSE(device->may_be_pinned(all));
  EXPECT_EQ(area.take_written(), RangeSet());
}

TEST_F(WatchedPages, MoreRunsThanOneScanReturnsAreAllFound) {
  PageWatch::Area area(watch, true);
  ASSERT_TRUE(area.add(pages(0, kPages)));
  for (std::size_t page = 0; page < kPages; page += 2) memory[page * os::kPageBytes] = 1;
  EXPECT_EQ(area.take_written().value_or(RangeSet()).ranges().size(), kPages / 2);
}

TEST_F(WatchedPages, DiscardedMemoryCountsAsWrittenAndRemappedMemoryAsUnknown) {
  PageWatch::Area area(watch, true);
  ASSERT_TRUE(area.add(pages(0, kPages)));
  madvise(memory, kPages * os::kPageBytes, MADV_DONTNEED);
  EXPECT_EQ(area.take_written(), pages(0, kPages));
  map(memory);
  EXPECT_EQ(area.take_written(), std::nullopt);
}

TEST(Dma, AFileThatIsOpenForDirectReadsIsNoticed) {
  std::array<int, 2> ends{};
  ASSERT_FALSE(os::may_receive_dma());
  ASSERT_EQ(pipe2(ends.data(), O_DIRECT), 0);
  EXPECT_TRUE(os::may_receive_dma());
  for (const int end : ends) close(end);
}

constexpr std::size_t kGrid = 512 * kMiB;
constexpr Host kSixteenCores{.cpu_threads = 16};
constexpr Demand kSweep{.count = 4000, .bytes_up = 2 * kGrid, .bytes_down = kGrid};
const Staying kInLoop{.unchanged = {.bytes_up = kGrid},
                      .looping = {.bytes_up = kGrid, .bytes_down = kGrid},
                      .can_defer = true};

Keep chosen(const KeepHistory& history) {
  return choose_keep(history, kInLoop, kSixteenCores, false);
}

TEST(KeepPlan, ALoopIsPricedByItsLaterCalls) {
  EXPECT_EQ(steady_demand(kSweep, kInLoop, Keep::kWhatIsThere).bytes_up, 2 * kGrid);
  EXPECT_EQ(steady_demand(kSweep, kInLoop, Keep::kInputs).bytes_up, kGrid);
  const Demand deferred = steady_demand(kSweep, kInLoop, Keep::kResults);
  EXPECT_EQ(deferred.bytes_up + deferred.bytes_down, 0);
  const Staying is_new{.unknown = {.bytes_up = kGrid}};
  EXPECT_EQ(steady_demand(kSweep, is_new, Keep::kInputs).bytes_up, 2 * kGrid);
  EXPECT_EQ(hoped_demand(kSweep, is_new).bytes_up, kGrid);
}

TEST(KeepPlan, FirstUploadsWaitUntilTheSiteCanAffordThem) {
  EXPECT_EQ(chosen({.jvm_total = milliseconds(10), .loops = true}), Keep::kWhatIsThere);
  EXPECT_EQ(chosen({.jvm_total = milliseconds(100), .loops = true}), Keep::kInputs);
  EXPECT_EQ(chosen({.jvm_total = seconds(1), .loops = true}), Keep::kResults);
  EXPECT_EQ(chosen({.jvm_total = seconds(1)}), Keep::kInputs);
  EXPECT_EQ(chosen({.balance = seconds(1), .loops = true}), Keep::kResults);
  EXPECT_EQ(choose_keep({.loops = true}, kInLoop, kSixteenCores, true), Keep::kResults);
}

TEST(KeepPlan, CopiesThatKeepBeingRewrittenCostAFewPercentAtMost) {
  KeepHistory history{.jvm_total = seconds(100)};
  while (chosen(history) != Keep::kWhatIsThere) record_losses(history, {.lost_bytes = kGrid});
  EXPECT_LT(-history.balance, history.jvm_total * 0.03);
}

TEST(KeepPlan, ALargeCopyThatIsLostAtOnceGetsASecondTry) {
  const Staying large{.unchanged = {.bytes_up = 8192 * kMiB}};
  const auto chosen_after = [&](Nanos time) {
    return choose_keep({.balance = -milliseconds(500), .jvm_total = time}, large, kSixteenCores,
                       false);
  };
  EXPECT_EQ(chosen_after(seconds(2)), Keep::kWhatIsThere);
  EXPECT_EQ(chosen_after(seconds(4)), Keep::kInputs);
}

TEST(KeepPlan, AShortKernelIsNotJudgedByItsColdOrDisturbedLaunches) {
  LambdaModel model;
  const auto record = [&](double kernel_ms) {
    model.record_gpu_time({.count = 8}, kSixteenCores, {.sort_ms = kernel_ms});
  };
  record(0.3);
  EXPECT_EQ(model.warm_kernel_time(8), std::nullopt);
  for (const double kernel_ms : {0.01, 0.3, 0.3, 0.3}) record(kernel_ms);
  EXPECT_LT(model.warm_kernel_time(8).value_or(seconds(1)), std::chrono::microseconds(11));
  for (int launch = 0; launch < 3; ++launch) record(50);
  EXPECT_GT(model.warm_kernel_time(8), milliseconds(49));
}

TEST(KeepPlan, AShortCallThatHasSeemedSlowIsTriedAgainOnceLeavingHasCostMore) {
  KernelHistory kernel;
  const LambdaFacts call{.demand = {.count = 8}, .host = kSixteenCores};
  kernel.model.record_gpu_time(call.demand, call.host, {.sort_ms = 4});
  int left = 0;
  for (; left < 1000 && choose_side_in_deferral(kernel, call, Millis(2)).course != Course::kGpu;
       ++left)
    record_leaving(kernel, 8, Millis(2));
  EXPECT_NEAR(left, 50, 5);
}

TEST(KeepPlan, AKeptCallsWaitForACoreSaysNothingOfTheLinkOrOfTheWork) {
  LambdaModel model;
  model.record_cpu_time(kSweep.count, seconds(1));
  const Demand kept{.count = kSweep.count};
  for (int call = 0; call < 3; ++call) model.record_gpu_time(kept, kSixteenCores, {.sort_ms = 3});
  for (int call = 0; call < 3; ++call)
    model.record_gpu_time(kept, kSixteenCores, {.upload_ms = 3, .sort_ms = 0.05});
  EXPECT_EQ(model.cpu_time(kSweep.count), seconds(1));
  EXPECT_LT(model.choose(kSweep, kSixteenCores, seconds(1)).gpu, milliseconds(50));
}

TEST(KeepPlan, ADeferralThatLosesWaitsTenTimesAsLong) {
  KeepHistory history{.jvm_total = seconds(1), .loops = true};
  record_deferral(history, 2, -milliseconds(20), false, "it prints");
  history.gpu_total = milliseconds(190);
  EXPECT_EQ(chosen(history), Keep::kInputs);
  history.gpu_total = milliseconds(210);
  EXPECT_EQ(chosen(history), Keep::kResults);
}

TEST(KeepPlan, LookAheadsThatFailBecomeRare) {
  KeepHistory history;
  const std::string obstacle = "it prints";
  int tries = 0;
  for (int call = 0; call < 1000; ++call) {
    if (!asks_for_look_ahead(history)) continue;
    ++tries;
    record_look_ahead(history, &obstacle);
  }
  EXPECT_THAT(tries, ::testing::AllOf(::testing::Ge(8), ::testing::Le(16)));
  record_look_ahead(history, nullptr);
  EXPECT_TRUE(history.loops);
  record_deferral(history, 1, {}, false, obstacle);
  EXPECT_FALSE(history.loops);
  EXPECT_EQ(history.obstacle, obstacle);
}

TEST(KeepPlan, WriteBacksTakeATwentiethOfTheTimeAtMost) {
  EXPECT_EQ(time_between_write_backs(kMiB), tuning::kBetweenWriteBacks);
  EXPECT_GE(time_between_write_backs(20 * kGrid) / 19,
            LambdaModel::transfer_time({.bytes_down = 20 * kGrid}, kSixteenCores));
}

}  // namespace
}  // namespace offload::test
