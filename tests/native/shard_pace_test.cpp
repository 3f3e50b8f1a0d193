#include "plan/shard_pace.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "plan/tuning.hpp"

namespace offload::test {
namespace {

constexpr Host kBusyHost{.cpu_threads = 16};
constexpr std::size_t kElements = 32'000'000;
/// The JVM needs 3.2 s.
constexpr Nanos kJvmEach{100};

struct Card {
  /// With the card full.
  Nanos kernel_each;
  double link_slowness = 1;
  std::size_t threads = 250'000;
  std::size_t bytes_each = 4;
  std::size_t bytes_for_all = 0;

  [[nodiscard]] Demand demand(std::size_t length) const {
    return {length, bytes_for_all + bytes_each * length};
  }

  [[nodiscard]] ShardTimes run(std::size_t length) const {
    const Nanos kernel = kernel_each * static_cast<double>(std::max(length, threads));
    const Nanos upload = LambdaModel::transfer_time(demand(length), kBusyHost) * link_slowness;
    return {.demand = demand(length),
            .phases = {in_ms(upload), in_ms(kernel), 0},
            .occupancy = static_cast<double>(length) / static_cast<double>(threads)};
  }
};

struct Played {
  std::vector<std::size_t> shards;
  Nanos time{};
};

/// The JVM works while each shard runs, and finishes whatever the GPU leaves.
Played play(ShardPace& pace, const Card& card, std::size_t count = kElements,
            Nanos each = kJvmEach) {
  Played played;
  std::size_t left = count;
  while (left > 0) {
    const std::size_t length = pace.next({count, left, left, false, 16, each}).length;
    if (length == 0) break;
    const ShardTimes times = card.run(length);
    const Nanos taken = Millis(times.phases.total_ms());
    pace.record_shard(times, card.demand(count), kBusyHost);
    left -= length;
    left -= std::min(left, static_cast<std::size_t>(taken / each));
    played.shards.push_back(length);
    played.time += taken;
  }
  played.time += each * static_cast<double>(left);
  return played;
}

TEST(ShardPace, AFastCardTakesASmallShardAndThenNearlyAll) {
  ShardPace pace;
  const Played played = play(pace, {Nanos(0.5)});
  ASSERT_EQ(played.shards.size(), 3);
  EXPECT_EQ(played.shards[0], kElements / 32);
  EXPECT_LT(played.time, Millis(25));
  EXPECT_NEAR(in_ms(pace.kernel_time(kElements)), 16, 0.01);
}

TEST(ShardPace, ACardWithSlowArithmeticOrASlowLinkIsFoundOutByItsFirstShard) {
  for (const Card& card : {Card{Nanos(2 * 64)}, Card{Nanos(0.5), 15, 250'000, 400}}) {
    ShardPace pace;
    const Played played = play(pace, card);
    EXPECT_EQ(played.shards.size(), 1);
    EXPECT_LT(played.time, kJvmEach * kElements);
    EXPECT_GT(pace.shard_time(kElements), kJvmEach * kElements);
  }
}

TEST(ShardPace, ACardThatLeadsByLittleLeavesTheJvmWorkToGoOnWith) {
  ShardPace pace;
  const Played played = play(pace, {Nanos(50)});
  EXPECT_LT(played.time, kJvmEach * kElements / 2.8);
}

TEST(ShardPace, AFirstShardThatLosesOnlyByItsFixedCostsIsFollowedByLongerOnes) {
  // An idle card, and a table that every shard needs.
  for (const Card& card : {Card{Nanos(800)}, Card{Nanos(1), 1, 1, 4, 8192 * kMiB}}) {
    ShardPace pace;
    const Played played = play(pace, card, 3200, Millis(1));
    EXPECT_LT(played.time, Millis(3200) / 4);
  }
}

TEST(ShardPace, TheRestOfAWorkersRangeIsWorthWhatThatOneWorkerWouldTake) {
  ShardPace pace;
  play(pace, {Nanos(0.5)});
  const auto order = [&](bool has_worker) {
    return pace.next({kElements, 2000, 2000, has_worker, 16, kJvmEach}).length;
  };
  EXPECT_EQ(order(true), 2000);
  EXPECT_LT(order(false), 1000);
}

TEST(ShardPace, GivesUpAfterSetbacksInARow) {
  ShardPace pace;
  for (int round = 0; round < 2; ++round) {
    for (int more = 1; more < tuning::kMostSetbacksInARow; ++more) pace.record_setback();
    EXPECT_FALSE(pace.gives_up());
    if (round == 0) pace.record_shard(Card{Nanos(1)}.run(1000), {}, kBusyHost);
  }
  pace.record_setback();
  EXPECT_EQ(pace.next({kElements, kElements, kElements}).length, 0);
}

TEST(ShardPace, HalvesAShardThatDoesNotFitForAsLongAsThatHelps) {
  ShardPace pace;
  EXPECT_TRUE(pace.record_lack_of_room(1000, 100 * kMiB));
  EXPECT_EQ(pace.next({kElements, kElements, kElements}).length, 500);
  EXPECT_TRUE(pace.record_lack_of_room(500, 90 * kMiB));
  EXPECT_FALSE(pace.record_lack_of_room(250, 90 * kMiB));
}

TEST(ShardPace, LeavesToTheJvmWhatFitsOnlyInShardsThatAreTooShortToWin) {
  ShardPace pace;
  const Progress alone{kElements, kElements, kElements, false, 0, kJvmEach};
  pace.record_shard(Card{Nanos(1)}.run(1000), {}, kBusyHost);
  EXPECT_GT(pace.next(alone).length, 0);
  pace.record_lack_of_room(2000, kMiB);
  EXPECT_EQ(pace.next(alone).length, 0);
}

TEST(ShardPace, KeepsLaunchesShortOnACardWithAWatchdog) {
  const Card card{Nanos(100)};
  ShardPace pace;
  pace.note_watchdog();
  for (const std::size_t length : play(pace, card, kElements, Nanos(10'000)).shards) {
    EXPECT_LE(card.run(length).phases.sort_ms, 251);
  }
  pace.record_too_long(8000);
  EXPECT_EQ(pace.next({kElements, kElements, kElements}).length, 1000);
}

TEST(ShardPace, CancelsAShardThatOverrunsByFar) {
  ShardPace pace;
  const Progress progress{kElements, kElements, kElements, false, 16, Nanos(1)};
  pace.record_shard(Card{Nanos(0.1)}.run(kElements / 32), {}, kBusyHost);
  ASSERT_GT(pace.next(progress).length, 0);
  EXPECT_LT(pace.patience().launch, Millis(5));
}

TEST(ShardPace, LeavesWorkToOtherGpus) {
  ShardPace pace;
  pace.record_shard(Card{Nanos(1)}.run(kElements / 4), {}, kBusyHost);
  EXPECT_EQ(
      pace.next({.count = kElements, .left = 6'000'000, .longest = 6'000'000, .gpus = 3}).length,
      2'000'000);
}

}  // namespace
}  // namespace offload::test
