#include "device/cuda_errors.hpp"

#include "device/exit_gate.hpp"
#include "fixtures.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(StartError, TellsAMissingDriverFromAnOldOne) {
  EXPECT_EQ(start_error(cudaErrorInsufficientDriver, 0, 13000).reason(), Reason::kNoDriver);
  const DeviceError old = start_error(cudaErrorInsufficientDriver, 12040, 13000);
  EXPECT_EQ(old.reason(), Reason::kOldDriver);
  EXPECT_THAT(old.what(), AllOf(HasSubstr("12.4"), HasSubstr("13.0"), HasSubstr("update")));
}

TEST(StartError, HasAReasonForEveryOtherCause) {
  const auto reason = [](cudaError_t error) { return start_error(error, 13000, 13000).reason(); };
  EXPECT_EQ(reason(cudaErrorStubLibrary), Reason::kNoDriver);
  EXPECT_EQ(reason(cudaErrorNoDevice), Reason::kNoDevice);
  EXPECT_EQ(reason(cudaErrorNoKernelImageForDevice), Reason::kUnsupportedDevice);
  EXPECT_EQ(reason(cudaErrorMemoryAllocation), Reason::kDeviceMemory);
  EXPECT_EQ(reason(cudaErrorDevicesUnavailable), Reason::kNoDevice);
}

TEST(OperationError, IsPermanentOnlyIfTheContextDied) {
  EXPECT_TRUE(operation_error(cudaErrorMemoryAllocation, "allocating", true).out_of_memory());
  EXPECT_FALSE(operation_error(cudaErrorInvalidValue, "uploading", true).permanent());
  EXPECT_TRUE(operation_error(cudaErrorIllegalAddress, "uploading", false).permanent());
}

/// Exits with 7 only if the gate held the exit back, and then turned newcomers away.
void exit_while_a_thread_is_inside() {
  static std::atomic<int> status = 1;
  static std::atomic<bool> inside;
  static_cast<void>(std::atexit([] { std::_Exit(status); }));
  ExitGate::close_at_exit();
  std::thread([] {
    const ExitGate gate;
    inside = true;
    try {
      while (true) const ExitGate newcomer;
    } catch (const DeviceError& error) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      if (error.reason() == Reason::kShuttingDown) status = 7;
    }
  }).detach();
  eventually([] { return inside.load(); });
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(ExitGateDeathTest, HoldsTheExitUntilCudaCallsHaveEnded) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_while_a_thread_is_inside(), ::testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace offload::test
