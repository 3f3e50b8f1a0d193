// Several devices and several callers, on the host test device.
#include <future>

#include "fixtures.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

using ::testing::ElementsAre;

/// Holds every kernel until it is told to let them go.
class Gpus : public ::testing::Test {
 protected:
  HostConfig held(int devices) {
    return {.devices = devices,
            .on_open = [this](const DeviceInfo&) { ++opened; },
            .on_kernel =
                [this](int) {
                  ++arrived_;
                  released_.wait();
                }};
  }

  /// Starts a call, and returns once its kernel is on a device.
  void start(Rig& rig, std::size_t count) {
    calls_.push_back(std::async(std::launch::async, [&rig, count] {
      std::vector keys = random_keys<std::int32_t>(count);
      SpanArray array(std::as_writable_bytes(std::span(keys)));
      const Decision decision =
          rig.engine.run({KeyType::of<std::int32_t>(), count}, {Reason::kFaster}, {&array});
      EXPECT_TRUE(decision.on_gpu() && std::ranges::is_sorted(keys)) << explain(decision);
      return decision.device;
    }));
    EXPECT_TRUE(eventually([&] { return arrived_ >= calls_.size(); }));
  }

  /// Returns the device of each call.
  std::vector<int> finish() {
    release_.set_value();
    std::vector<int> devices;
    for (std::future<int>& call : calls_) devices.push_back(call.get());
    return devices;
  }

  std::atomic<int> opened;

 private:
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future().share();
  std::atomic<std::size_t> arrived_;
  std::vector<std::future<int>> calls_;
};

TEST_F(Gpus, EachCallGoesToTheLeastBusy) {
  Rig rig(kEnforced, host_platform(held(3)));
  for (const std::size_t count : {9000U, 1000U, 5000U, 6000U, 3000U}) start(rig, count);
  EXPECT_THAT(finish(), ElementsAre(0, 1, 2, 1, 2));
}

TEST_F(Gpus, CallsOnOneDeviceDoNotWaitForEachOther) {
  Rig rig(kEnforced, host_platform(held(1)));
  for (int call = 0; call < 4; ++call) start(rig, 300'000);
  EXPECT_THAT(finish(), ElementsAre(0, 0, 0, 0));
}

TEST_F(Gpus, OneCallerOpensOnlyOne) {
  Rig rig(kEnforced, host_platform(held(3)));
  finish();
  for (int call = 0; call < 5; ++call) EXPECT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
  EXPECT_EQ(opened, 1);
}

TEST_F(Gpus, UnderTheCostModelNoCallWaitsForASecondToOpen) {
  Rig rig({}, host_platform(held(2)));
  start(rig, 5000);
  start(rig, 5000);
  EXPECT_TRUE(eventually(
      [&] { return rig.runtime.lease(0, Runtime::Start::kInBackground).device_index() == 1; }));
  start(rig, 5000);
  EXPECT_THAT(finish(), ElementsAre(0, 0, 1));
}

TEST_F(Gpus, CallsAreSharedAmongTheChosenOnly) {
  Rig rig({.mode = Mode::kEnforce, .devices = " 3, gpu-00000001,3,"}, host_platform(held(4)));
  for (const std::size_t count : {9000U, 1000U, 5000U}) start(rig, count);
  EXPECT_THAT(finish(), ElementsAre(1, 3, 3));
  EXPECT_EQ(opened, 2);
}

TEST_F(Gpus, AFaultyChoiceOpensNone) {
  finish();
  for (const auto& [list, fault] : {std::pair{"None", "gpu.devices is none"},
                                    {"", "names no GPU"},
                                    {"0,2", "2 names no visible GPU"},
                                    {"-1", "-1 names no visible GPU"},
                                    {"GPU-", "gpu- names no visible GPU"},
                                    {"GPU-0000", "gpu-0000 names several"},
                                    {"first", " 1 (GPU-00000001-0000-0000-0000-000000000000)"}}) {
    Rig rig({.mode = Mode::kEnforce, .devices = list}, host_platform(held(2)));
    const Decision decision = sort_ints(rig.sorter, 5000);
    EXPECT_EQ(decision.reason, Reason::kNoDevice) << list;
    EXPECT_THAT(explain(decision), ::testing::HasSubstr(fault));
  }
  EXPECT_EQ(opened, 0);
}

TEST(AFailedGpu, IsLeftOutAndTheOthersGoOn) {
  for (const bool fatal : {true, false}) {
    Faults first;
    Faults second;
    Rig rig(kEnforced,
            with_faults(with_faults(host_platform({.devices = 2}), first, 0), second, 1));
    ASSERT_EQ(explain(sort_ints(rig.sorter, 5000)), "gpu (enforced)");
    for (int call = 0; call < (fatal ? 1 : 3); ++call) {
      first.fail_at(2, fatal);
      EXPECT_FALSE(sort_ints(rig.sorter, 5000).on_gpu());
    }
    EXPECT_EQ(rig.runtime.failure(), nullptr);
    EXPECT_EQ(explain(sort_ints(rig.sorter, 5000)), "gpu (enforced) on device 1");

    second.fail_at(2, true);
    EXPECT_EQ(sort_ints(rig.sorter, 5000).reason, Reason::kDeviceLost);
    EXPECT_NE(rig.runtime.failure(), nullptr);
  }
}

TEST(ACrowdedGpu, YieldsEvenToABusyOne) {
  for (const std::size_t left : {0 * kMiB, 3 * kMiB}) {
    Rig rig(kEnforced, host_platform({.devices = 2, .memory_bytes = 64 * kMiB}));
    Runtime& runtime = rig.runtime;
    Device& first = runtime.open().device();
    DevicePointer others = first.allocate(64 * kMiB - left);
    const Decision crowded = sort_ints(rig.sorter, 500'000);
    EXPECT_TRUE(left > 0 ? crowded.pieces > 1 : crowded.reason == Reason::kDeviceMemory);
    const Runtime::Lease busy = runtime.lease(kMiB, Runtime::Start::kWait);
    EXPECT_EQ(explain(sort_ints(rig.sorter, 500'000)), "gpu (enforced) on device 1");
    first.free(others);
  }
}

TEST_F(Gpus, AJobThatNoneCouldHoldWholeOpensNoMore) {
  Rig rig({.mode = Mode::kEnforce, .device_memory = kMiB}, host_platform(held(2)));
  finish();
  for (int call = 0; call < 2; ++call) EXPECT_GT(sort_ints(rig.sorter, 200'000).pieces, 1);
  EXPECT_EQ(opened, 1);
}

TEST(ManyCallers, LoseNothingWhileOneOfThreeGpusDies) {
  Faults faults;
  Rig rig(kEnforced, with_faults(host_platform({.devices = 3}), faults, 0));
  faults.fail_at(200, true);
  std::atomic<int> on_gpu;
  {
    std::vector<std::jthread> callers;
    for (std::size_t caller = 0; caller < 8; ++caller) {
      callers.emplace_back([&, caller] {
        for (int call = 0; call < 30; ++call) {
          on_gpu += sort_ints(rig.sorter, 20'000 + 1000 * caller).on_gpu() ? 1 : 0;
        }
      });
    }
  }
  EXPECT_TRUE(faults.fired());
  EXPECT_GE(on_gpu, 8 * 29);
}

}  // namespace
}  // namespace offload::test
