#include "runtime/shard_flow.hpp"

#include <string>

#include "native/fixtures.hpp"

namespace offload::test {
namespace {

using ::testing::ElementsAre;

class ShardFlowOnHost : public ::testing::Test {
 protected:
  ShardFlow::Stages logged() {
    return {
        .start =
            [this](Queue& /*queue*/, std::size_t shard) {
              log_.push_back("start " + std::to_string(shard));
              return Fence{};
            },
        .finish = [this](Queue& /*queue*/,
                         std::size_t shard) { log_.push_back("finish " + std::to_string(shard)); }};
  }

  Rig rig_{kEnforced, host_platform()};
  GpuContext::Workspace workspace_{rig_.runtime.open(), {kMiB, kMiB}};
  std::vector<std::string> log_;
};

TEST_F(ShardFlowOnHost, KeepsOneShardAheadAndReusesASlotOnlyOnceItIsFree) {
  ShardFlow(workspace_, 4, logged()).run();
  EXPECT_THAT(log_, ElementsAre("start 0", "start 1", "finish 0", "start 2", "finish 1", "start 3",
                                "finish 2", "finish 3"));
}

TEST_F(ShardFlowOnHost, ShardsWithoutSlotsStartWhenTheyMay) {
  std::size_t arrived = 3;
  ShardFlow::Stages stages = logged();
  stages.may_start = [&](std::size_t shard) { return shard < arrived; };
  ShardFlow flow(workspace_, 4, stages);
  while (flow.advance()) {
  }
  EXPECT_THAT(log_,
              ElementsAre("start 0", "start 1", "start 2", "finish 0", "finish 1", "finish 2"));
  EXPECT_FALSE(flow.all_started());
  arrived = 4;
  flow.run();
  EXPECT_EQ(log_.back(), "finish 3");
}

TEST_F(ShardFlowOnHost, AShardFinishesOnlyOnceItsFenceIsReached) {
  constexpr std::size_t kSlotBytes = kMiB / ShardFlow::kSlots;
  const std::span pinned = workspace_.take_pinned(kMiB);
  const auto offset = [](std::size_t shard) { return ShardFlow::slot_of(shard) * kSlotBytes; };
  const auto start = [&](Queue& queue, std::size_t shard) {
    const std::span slot = pinned.subspan(offset(shard), kSlotBytes);
    std::ranges::fill(slot, std::byte{1});
    DevicePointer memory = workspace_.device_memory().data() + offset(shard);
    queue.clear(memory, kSlotBytes);
    queue.download(memory, slot);
    return queue.mark();
  };
  int arrived = 0;
  const auto finish = [&](Queue& /*queue*/, std::size_t shard) {
    arrived += pinned[offset(shard) + kSlotBytes - 1] == std::byte{} ? 1 : 0;
  };
  ShardFlow(workspace_, 50, {start, finish}).run();
  EXPECT_EQ(arrived, 50);
}

TEST_F(ShardFlowOnHost, DrainWaitsForWhatFollowsTheFences) {
  const std::span pinned = workspace_.take_pinned(kMiB);
  std::ranges::fill(pinned, std::byte{1});
  const auto start = [&](Queue& queue, std::size_t shard) {
    const std::span half = pinned.subspan(shard * kMiB / 2, kMiB / 2);
    DevicePointer memory = workspace_.device_memory().data() + shard * half.size();
    queue.clear(memory, half.size());
    queue.download(memory, half);
    return Fence{};
  };
  ShardFlow flow(workspace_, 2, {.start = start});
  flow.run();
  flow.drain();
  EXPECT_EQ(std::ranges::count(pinned, std::byte{}), kMiB);
}

}  // namespace
}  // namespace offload::test
