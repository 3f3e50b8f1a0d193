#include "fixtures.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

using ::testing::HasSubstr;

using Recovery = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, Recovery, each_backend(), backend_name);

TEST_P(Recovery, AFaultAtAnyOperationStillGivesSortedKeys) {
  const std::vector source = random_keys<double>(200'000);
  const std::vector expected = java_sorted(source);
  for (const bool fatal : {false, true}) {
    int operation = 1;
    for (;; ++operation) {
      Faults faults;
      Rig rig(kEnforced, with_faults(platform(), faults));
      std::vector keys = source;
      faults.fail_at(operation, fatal);
      const Decision decision = rig.sorter.sort(std::span(keys));
      ASSERT_TRUE(same_keys(expected, keys)) << "operation " << operation;
      if (!faults.fired()) break;
      EXPECT_EQ(decision.reason, fatal ? Reason::kDeviceLost : Reason::kDeviceFault);
      EXPECT_THAT(explain(decision), HasSubstr("injected"));
      // A device that could not be opened is not tried again.
      EXPECT_EQ(sort_ints(rig.sorter, 50'000).on_gpu(), !fatal && operation > 1);
    }
    EXPECT_GT(operation, 30);
  }
}

TEST_P(Recovery, AFaultInTheCopyBackRestoresTheOriginalKeys) {
  std::vector source = random_keys<std::int64_t>(100 * kMiB / sizeof(std::int64_t));
  Faults faults;
  Rig rig(kEnforced, with_faults(platform(), faults));
  // The ring holds 16 of the 25 transfers, which follow the table's. So these two are queued after
  // keys have been overwritten.
  for (const int download : {18, 26}) {
    std::vector keys = source;
    SpanArray array(std::as_writable_bytes(std::span(keys)));
    faults.fail_at_download(download);
    const Decision decision =
        rig.engine.run({KeyType::of<std::int64_t>(), keys.size()}, {Reason::kEnforced}, {&array});
    EXPECT_EQ(decision.reason, Reason::kDeviceFault);
    EXPECT_TRUE(keys == source);
    // The second time, the undo copy is in the narrow form.
    for (std::int64_t& key : source) key %= 1'000'000;
  }
  EXPECT_LT(faults.bytes_up, 160 * kMiB);
}

TEST_P(Recovery, AFaultInTheValuesCopyBackRestoresNarrowKeysToo) {
  std::vector<std::int64_t> source(48 * kMiB / sizeof(std::int64_t));
  std::iota(source.rbegin(), source.rend(), 0);
  std::vector keys = source;
  std::vector values = source;
  SpanArray key_array(std::as_writable_bytes(std::span(keys)));
  SpanArray value_array(std::as_writable_bytes(std::span(values)));
  const SortJob job{.type = KeyType::of<std::int64_t>(),
                    .count = keys.size(),
                    .operation = Operation::kSortPairs,
                    .value_width = sizeof(std::int64_t)};
  Faults faults;
  Rig rig(kEnforced, with_faults(platform(), faults));
  faults.fail_at_download(25);
  EXPECT_EQ(rig.engine.run(job, {Reason::kEnforced}, {&key_array, &value_array}).reason,
            Reason::kDeviceFault);
  EXPECT_TRUE(keys == source && values == source);
  // The keys are a quarter as wide on the link, so most of the values had come down.
  EXPECT_LT(faults.bytes_up, 64 * kMiB);
  EXPECT_GT(faults.bytes_down, 48 * kMiB);
}

TEST_P(Recovery, AFaultAtAnyKernelOfAnEarlySortChangesNothing) {
  std::vector<std::int64_t> source(64 * kMiB / sizeof(std::int64_t));
  std::iota(source.rbegin(), source.rend(), 0);
  std::vector keys = source;
  SpanArray array(std::as_writable_bytes(std::span(keys)));
  int kernel = 1;
  for (;; ++kernel) {
    Faults faults;
    Rig rig(kEnforced, with_faults(platform(), faults));
    faults.fail_at_kernel(kernel);
    const Decision decision =
        rig.engine.run({KeyType::of<std::int64_t>(), keys.size()}, {Reason::kEnforced}, {&array});
    if (decision.on_gpu()) break;
    ASSERT_TRUE(keys == source) << "kernel " << kernel;
  }
  // Each part is widened and sorted; then they are merged and narrowed.
  EXPECT_EQ(kernel, 7);
  EXPECT_TRUE(std::equal(keys.begin(), keys.end(), source.rbegin()));
}

TEST_P(Recovery, ThreeFaultsInARowRetireTheDevice) {
  Faults faults;
  Rig rig(kEnforced, with_faults(platform(), faults));
  const auto sort_with_fault = [&] {
    faults.fail_at(2, false);
    return sort_ints(rig.sorter, 5000).reason;
  };
  ASSERT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
  EXPECT_EQ(sort_with_fault(), Reason::kDeviceFault);
  EXPECT_EQ(sort_with_fault(), Reason::kDeviceFault);
  ASSERT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
  for (int fault = 0; fault < 3; ++fault) EXPECT_EQ(sort_with_fault(), Reason::kDeviceFault);
  EXPECT_EQ(sort_ints(rig.sorter, 5000).reason, Reason::kDeviceLost);
}

TEST_P(Recovery, FaultsOfCallsThatAnotherHasOvertakenAreNotInARow) {
  Rig rig(kEnforced, platform());
  ASSERT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
  const auto lease = [&] { return rig.runtime.lease(0, Runtime::Start::kWait); };
  std::array slow{lease(), lease(), lease()};
  ASSERT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
  for (Runtime::Lease& one : slow) one.note_error(DeviceError(Reason::kDeviceFault, "a fault"));
  EXPECT_TRUE(sort_ints(rig.sorter, 5000).on_gpu());
}

TEST_P(Recovery, ACrowdedDeviceTakesWhatFitsInPieces) {
  Rig rig(kEnforced,
          GetParam() == Backend::kCuda ? platform() : host_platform({.memory_bytes = 200 * kMiB}));
  ASSERT_TRUE(sort_ints(rig.sorter, 1000).on_gpu());
  Device& device = rig.runtime.open().device();
  DevicePointer reserve = device.allocate(16 * kMiB);
  std::vector<DevicePointer> hoard;
  for (std::size_t bytes = 16384 * kMiB; bytes >= 2 * kMiB;) {
    try {
      hoard.push_back(device.allocate(bytes));
    } catch (const DeviceError& error) {
      ASSERT_EQ(error.reason(), Reason::kDeviceMemory);
      bytes /= 2;
    }
  }
  for (int call = 0; call < 4; ++call) {
    EXPECT_EQ(rig.engine.run({KeyType::of<int>(), 1'000'000'000}, {Reason::kEnforced}, {}).reason,
              Reason::kDeviceMemory);
  }
  device.free(reserve);
  EXPECT_GT(sort_ints(rig.sorter, 4'000'000).pieces, 1);
  for (DevicePointer memory : hoard) device.free(memory);
  EXPECT_EQ(sort_ints(rig.sorter, 4'000'000).pieces, 1);
}

TEST(Refusal, ToPinLeavesTheSortToTheCpu) {
  Rig rig(kEnforced, host_platform({.refuses_pinning = true}));
  EXPECT_EQ(sort_ints(rig.sorter, 5000).reason, Reason::kHostMemory);
  EXPECT_EQ(rig.runtime.open().held().pinned_bytes, 0);
}

TEST(Refusal, OfOneDeviceMovesOnToTheNext) {
  const auto first_is_too_old = [](const DeviceInfo& device) {
    if (device.index == 0) throw DeviceError(Reason::kUnsupportedDevice, "no code");
  };
  Rig two(kEnforced, host_platform({.devices = 2, .on_open = first_is_too_old}));
  EXPECT_TRUE(sort_ints(two.sorter, 5000).on_gpu());
  Rig one(kEnforced, host_platform({.on_open = first_is_too_old}));
  EXPECT_EQ(explain(sort_ints(one.sorter, 5000)),
            "cpu (unsupported-device): host test device: no code");
}

TEST(Refusal, WithNoDeviceIsFinal) {
  Rig rig(kEnforced, host_platform({.devices = 0}));
  EXPECT_FALSE(rig.sorter.warm_up());
  EXPECT_EQ(sort_ints(rig.sorter, 5000).reason, Reason::kNoDevice);
  EXPECT_EQ(rig.engine.threshold(KeyType::of<int>()), std::nullopt);
}

}  // namespace
}  // namespace offload::test
