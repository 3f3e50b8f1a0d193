#include "fixtures.hpp"
#include "key_order.hpp"
#include "sort/cpu_sort.hpp"

namespace offload::test {
namespace {

template <class Test>
void for_each_key_type(const Test& test) {
  std::apply([&](auto... zeros) { (test(zeros), ...); },
             std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                        std::uint32_t, std::int64_t, std::uint64_t, float, double>());
}

using Sort = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, Sort, each_backend(), backend_name);

TEST_P(Sort, GivesJavasOrderForEveryType) {
  Rig rig(kEnforced, platform());
  for_each_key_type([&]<class Key>(Key) {
    for (const std::size_t count : {1U, 2U, 15U, 17U, 1000U, 4863U, 4865U, 70'001U, 300'000U}) {
      EXPECT_EQ(checked_sort(rig.sorter, random_keys<Key>(count, count)).reason, Reason::kEnforced);
    }
  });
}

TEST_P(Sort, IsRightOnEachSideOfEveryPowerOfTwo) {
  // Piece size, transfer size, copy style and helper count all change at powers of two.
  Rig rig(kEnforced, platform());
  for (std::size_t power = 4; power <= 1U << 20U; power *= 2) {
    for (const std::size_t count : {power - 1, power, power + 1}) {
      EXPECT_TRUE(checked_sort(rig.sorter, random_keys<float>(count, count)).on_gpu());
    }
  }
}

TEST_P(Sort, IsRightWhenTheRingWrapsRound) {
  Rig rig(kEnforced, platform());
  constexpr std::size_t kRingKeys = 64 * kMiB / sizeof(std::int64_t);
  for (const std::size_t count : {kRingKeys, kRingKeys + 1, 2 * kRingKeys + 12'345}) {
    std::vector keys = random_keys<std::int64_t>(count);
    std::vector expected = keys;
    Sorter({.mode = Mode::kOff}).sort(std::span(expected));
    EXPECT_TRUE(rig.sorter.sort(std::span(keys)).on_gpu());
    EXPECT_TRUE(keys == expected) << count;
  }
}

TEST_P(Sort, LeavesTheNeighboursOfARangeAlone) {
  Rig rig(kEnforced, platform());
  for (const std::ptrdiff_t margin : {1, 7, 33}) {
    std::vector keys = random_keys<std::int16_t>(700'000);
    std::vector expected = keys;
    std::sort(expected.begin() + margin, expected.end() - margin);
    EXPECT_TRUE(rig.sorter.sort(std::span(keys.begin() + margin, keys.end() - margin)).on_gpu());
    EXPECT_TRUE(keys == expected);
  }
}

TEST_P(Sort, ServesMoreCallersThanThereAreLanes) {
  Rig rig(kEnforced, platform());
  std::vector<std::jthread> callers;
  for (std::size_t caller = 0; caller < 24; ++caller) {
    callers.emplace_back([&, caller] {
      for (std::size_t round = 1; round <= 4; ++round) {
        EXPECT_TRUE(sort_ints(rig.sorter, 20'000 * round + 1000 * caller).on_gpu());
      }
    });
  }
}

TEST_P(Sort, NeedsNoHelperThread) {
  Rig rig({.mode = Mode::kEnforce, .threads = 1}, platform());
  EXPECT_TRUE(sort_ints(rig.sorter, 500'000).on_gpu());
  EXPECT_EQ(rig.runtime.open().copy_pool().helpers(), 0);
}

TEST_P(Sort, ReportsItsPhases) {
  Rig rig(kEnforced, platform());
  const Phases phases = sort_ints(rig.sorter, 100'000).phases;
  EXPECT_GT(phases.upload_ms, 0);
  EXPECT_GT(phases.sort_ms, 0);
  EXPECT_GT(phases.download_ms, 0);
}

TEST(CpuFallBack, GivesJavasOrderForEveryType) {
  Sorter sorter({.mode = Mode::kOff});
  for_each_key_type([&]<class Key>(Key) {
    for (const std::size_t count : {0U, 1U, 3U, 4U, 1023U, 1024U, 50'000U}) {
      EXPECT_EQ(checked_sort(sorter, random_keys<Key>(count, count)).reason, Reason::kDisabled);
    }
  });
}

TEST(CpuFallBack, SamplesHowOftenKeysRepeat) {
  const auto shape_with = [](std::uint32_t values) {
    std::vector keys = random_keys<std::uint32_t>(tuning::kSmallestCandidate);
    for (std::uint32_t& key : keys) key %= values;
    return sample_shape(KeyType::of<std::uint32_t>(), std::as_bytes(std::span(keys)));
  };
  EXPECT_EQ(shape_with(2), Shape::kFewValues);
  EXPECT_EQ(shape_with(16), Shape::kRepeats);
  EXPECT_EQ(shape_with(1U << 30U), Shape::kRandom);
}

TEST(KeyOrder, PutsEveryKindOfNanAboveInfinityAndComesBack) {
  using Order = KeyOrder<std::int32_t>;
  const auto encoded = [](std::uint32_t bits) {
    return Order::encode({KeyMap::kFloat}, std::bit_cast<std::int32_t>(bits));
  };
  EXPECT_EQ(encoded(0xFF800000), std::numeric_limits<std::int32_t>::min());
  for (const std::uint32_t nan : {0x7F800001U, 0x7FFFFFFFU, 0xFF800001U, 0xFFFFFFFFU}) {
    EXPECT_GT(encoded(nan), encoded(0x7F800000));
    EXPECT_EQ(std::bit_cast<std::uint32_t>(Order::decode({KeyMap::kFloat}, encoded(nan))), nan);
  }
}

TEST(DefaultSorter, SortsASpanOfFixedExtent) {
  std::array keys{3.0, -0.5, 2.0};
  EXPECT_EQ(explain(offload::sort(std::span(keys))), "cpu (too-small)");
  EXPECT_THAT(keys, ::testing::ElementsAre(-0.5, 2.0, 3.0));
}

}  // namespace
}  // namespace offload::test
