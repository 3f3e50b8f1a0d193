// Jobs that are larger than the device, or than the pinned rings.
#include <numeric>

#include "fixtures.hpp"
#include "sort/gpu_sort.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

using ::testing::HasSubstr;

using Pieces = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, Pieces, each_backend(), backend_name);

TEST_P(Pieces, StayUnderTheCapWhateverTheOrderOfTheKeys) {
  Rig rig({.mode = Mode::kEnforce, .device_memory = kMiB}, platform());
  const std::vector random = random_keys<std::int32_t>(1'000'003);
  const std::vector rising = java_sorted(random);
  for (const std::vector<std::int32_t>& keys :
       {random, rising, std::vector(rising.rbegin(), rising.rend()),
        std::vector(random.size(), std::numeric_limits<std::int32_t>::max())}) {
    const Decision decision = checked_sort(rig.sorter, keys);
    EXPECT_GT(decision.pieces, 15);
    EXPECT_THAT(explain(decision), HasSubstr(" pieces"));
  }
  EXPECT_LE(rig.runtime.open().held().device_bytes, kMiB);
}

TEST_P(Pieces, AFaultAtAnyOperationKeepsPairsTogetherAndStable) {
  const std::vector source = random_keys<std::int8_t>(60'000);
  std::vector<Index> expected(source.size());
  Sorter({.mode = Mode::kOff}).argsort(std::span(source), expected);
  for (const bool in_pieces : {false, true}) {
    Faults faults;
    Rig rig({.mode = Mode::kEnforce, .device_memory = in_pieces ? kMiB : 64 * kMiB},
            with_faults(platform(), faults));
    int operation = 0;
    do {
      ASSERT_TRUE(sort_ints(rig.sorter, 100).on_gpu());
      std::vector keys = source;
      std::vector<Index> values(keys.size());
      std::iota(values.begin(), values.end(), 0);
      faults.fail_at(++operation, false);
      const Decision decision = rig.sorter.sort_pairs(std::span(keys), std::span(values));
      ASSERT_TRUE(values == expected && std::ranges::is_sorted(keys)) << "operation " << operation;
      ASSERT_EQ(decision.reason, faults.fired() ? Reason::kDeviceFault : Reason::kEnforced);
      ASSERT_TRUE(faults.fired() || (decision.pieces > 1) == in_pieces);
    } while (faults.fired());
    EXPECT_GT(operation, in_pieces ? 60 : 20);
  }
}

TEST_P(Pieces, KeysThatAreOnlyReadGoThroughARing) {
  Rig rig(kEnforced, platform());
  std::vector<std::int64_t> keys(150 * kMiB / sizeof(std::int64_t) + 5);
  std::iota(keys.rbegin(), keys.rend(), 0);
  std::vector<Index> permutation(keys.size());
  ASSERT_TRUE(rig.sorter.argsort(std::span(keys), permutation).on_gpu());
  EXPECT_TRUE(std::ranges::equal(permutation, keys));
  EXPECT_LT(rig.runtime.open().held().pinned_bytes, 110 * kMiB);
}

TEST_P(Pieces, OfATopKBringBackOnlyTheirOwnTop) {
  Rig rig({.mode = Mode::kEnforce, .device_memory = kMiB, .pinned_memory = 2 * kMiB}, platform());
  std::vector<std::int32_t> keys(2'000'000);
  std::iota(keys.begin(), keys.end(), 1);
  std::array<std::int32_t, 2> top{};
  EXPECT_GT(rig.sorter.top_k(std::span(keys), top).pieces, 1);
  EXPECT_THAT(top, ::testing::ElementsAre(2'000'000, 1'999'999));
}

TEST(PiecesOnASharedCard, FitWhatOthersHaveLeft) {
  Rig rig(kEnforced, host_platform({.memory_bytes = 64 * kMiB}));
  Device& device = rig.runtime.open().device();
  DevicePointer others = device.allocate(58 * kMiB);
  EXPECT_GT(sort_ints(rig.sorter, 1'000'000).pieces, 1);
  device.free(others);
  EXPECT_EQ(sort_ints(rig.sorter, 1'000'000).pieces, 1);
}

TEST(PiecesBeyondTheLimit, AreRefusedWithTheSetting) {
  Rig rig({.mode = Mode::kEnforce, .device_memory = 64 * kKiB}, host_platform());
  const Decision at_once = rig.engine.plan({kInt, 1'000'000});
  EXPECT_EQ(at_once.reason, Reason::kDeviceMemory);
  EXPECT_THAT(at_once.problem, HasSubstr("gpu.memory"));
  EXPECT_EQ(rig.runtime.context(), nullptr);
  // Only the device knows that this needs a few pieces too many.
  EXPECT_THAT(sort_ints(rig.sorter, kMostPieces * 4096).problem, HasSubstr("gpu.memory"));
  EXPECT_TRUE(sort_ints(rig.sorter, kMostPieces * 3500).on_gpu());
}

TEST(PiecesThatWouldLose, StayOnTheCpu) {
  Rig rig({.device_memory = 64 * kKiB}, host_platform(), CpuSort::kJdkScalar);
  ASSERT_TRUE(rig.sorter.warm_up());
  EXPECT_FALSE(rig.engine.plan({kInt, 400'000}).on_gpu());
}

TEST(ThePinnedCap, SendsLargerJobsToTheCpuWithThatReason) {
  Rig rig({.mode = Mode::kEnforce, .pinned_memory = 5 * kMiB}, host_platform());
  const Decision at_once = sort_ints(rig.sorter, 1'100'000);
  EXPECT_EQ(at_once.reason, Reason::kHostMemory);
  EXPECT_THAT(at_once.problem, HasSubstr("gpu.pinned"));
  EXPECT_EQ(rig.runtime.context(), nullptr);
  // The undo copy fits, but the ring does not.
  EXPECT_THAT(sort_ints(rig.sorter, 600'000).problem, HasSubstr("gpu.pinned"));
  EXPECT_TRUE(sort_ints(rig.sorter, 500'000).on_gpu());
  EXPECT_LE(rig.runtime.open().held().pinned_bytes, 5 * kMiB);
}

TEST(ThePinnedCap, LeavesAContainersHeapRoomToGrow) {
  EXPECT_EQ(PinnedMemory::cap_beside_heap(1600, 400), 900);
  EXPECT_EQ(PinnedMemory::cap_beside_heap(1600, 2000), 100);
}

}  // namespace
}  // namespace offload::test
