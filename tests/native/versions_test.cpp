// Drivers, compilers and cards that are older or newer than the build's toolkit.
#include "device/chips.hpp"
#include "device/cuda_driver.hpp"
#include "device/driver_functions.hpp"
#include "device/survey.hpp"
#include "elementwise/elementwise_engine.hpp"
#include "native/fixtures.hpp"
#include "offload/elementwise.hpp"

namespace offload::test {
namespace {

CUresult answer_not_ready(CUfunction /*unused*/) { return CUDA_ERROR_NOT_READY; }

DriverFunctions driver_of_version(unsigned own) {
  return DriverFunctions([own](const char* /*name*/, unsigned asked) {
    return asked > own ? nullptr : reinterpret_cast<void*>(answer_not_ready);
  });
}

TEST(DriverVersion, MayBeOlderThanTheToolkits) {
  const DriverFunctions driver = driver_of_version(12040);
  EXPECT_THAT(driver.missing(), ::testing::IsEmpty());
  EXPECT_EQ(driver.cuFuncLoad(nullptr), CUDA_ERROR_NOT_READY);
}

TEST(DriverVersion, ThatLacksAFunctionIsAnErrorAndNoCrash) {
  const DriverFunctions driver = driver_of_version(12020);
  EXPECT_THAT(driver.missing(), ::testing::ElementsAre("cuFuncGetParamInfo", "cuFuncLoad"));
  EXPECT_THAT([&] { driver.cuFuncLoad(nullptr); },
              ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("lacks cuFuncLoad")));
}

TEST(CompilerTarget, IsTheCardsOwnOrOneThatItRuns) {
  const auto target = [](int major, int minor) {
    return target_for({0, "", major, minor}, std::array{75, 80, 86, 90, 100, 101});
  };
  EXPECT_EQ(target(8, 6), "sm_86");
  EXPECT_EQ(target(8, 9), "sm_80");
  EXPECT_EQ(target(10, 3), "sm_100");
  EXPECT_EQ(target(12, 0), "compute_101");
}

using Cards = OnEachCompiler;
INSTANTIATE_TEST_SUITE_P(, Cards, each_backend(), backend_name);

TEST_P(Cards, GiveTheirThreadsAndHaveEveryDriverFunction) {
  const auto cards = platform();
  const int threads = cards->devices().front().threads_per_multiprocessor;
  const auto driver = GetParam() == Backend::kCuda ? CudaDriver::open() : std::nullopt;
  EXPECT_EQ(threads, driver ? driver->devices().front().threads_per_multiprocessor : 2048);
  EXPECT_GE(threads, 1024);
  EXPECT_THAT(cards->missing_functions(), ::testing::IsEmpty());
}

TEST(UnknownCard, RunsALowerCubinOrPtx) {
  const auto cuda = cuda_platform();
  if (devices().empty() || !can_compile(*cuda)) GTEST_SKIP() << "no GPU, or no NVRTC";
  // NVRTC knows neither, and has no sm_70 either, so the second gets Turing's PTX.
  for (const int major : {devices().front().compute_major, 7}) {
    DeviceInfo card = devices().front();
    card.compute_major = major;
    card.compute_minor = major == 8 ? 5 : 9;
    Elementwise gpu(std::make_unique<ElementwiseEngine>(Options{}, narrowed_to(*cuda, card)));
    std::array values{1, 2};
    gpu.map(std::span(values), std::span(values), "3 * x");
    EXPECT_THAT(values, ::testing::ElementsAre(3, 6));
  }
}

}  // namespace
}  // namespace offload::test
