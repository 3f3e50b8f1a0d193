#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "device/exit_gate.hpp"
#include "elementwise/elementwise_engine.hpp"
#include "native/fixtures.hpp"
#include "offload/elementwise.hpp"

namespace offload::test {
namespace {

/// Runs the checks in the child of a fork, which must then exit promptly. Returns its wait status.
int status_of_child(const std::function<void()>& checks) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) {
    alarm(4);  // Less than an ExitGate would wait.
    checks();
    const int code = ::testing::Test::HasFailure() ? 1 : 0;
    static_cast<void>(std::fflush(nullptr));
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    _exit(code);  // What the parent's threads held would count as leaked.
#else
    std::exit(code);  // NOLINT(concurrency-mt-unsafe)
#endif
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void expect_forked(const Decision& decision) {
  EXPECT_EQ(decision.reason, Reason::kNoDevice);
  EXPECT_THAT(decision.problem, ::testing::HasSubstr("forked"));
}

using Fork = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(, Fork, each_backend(), backend_name);

TEST_P(Fork, TheChildSortsOnTheCpuAndTheParentOnTheGpu) {
  Rig rig(kEnforced, platform());
  ASSERT_TRUE(sort_ints(rig.sorter, 100'000).on_gpu());
  const auto in_child = [&] {
    expect_forked(sort_ints(rig.sorter, 100'000));
    EXPECT_FALSE(rig.sorter.warm_up());
    rig.sorter = Rig({}, platform()).sorter;
    EXPECT_FALSE(rig.sorter.warm_up());
    expect_forked(sort_ints(rig.sorter, 100'000));
    EXPECT_TRUE(devices().empty());
  };
  EXPECT_EQ(status_of_child(in_child), 0);
  EXPECT_TRUE(sort_ints(rig.sorter, 100'000).on_gpu());
}

TEST_P(Fork, AnElementwiseCallThrowsInTheChild) {
  auto engine = std::make_unique<ElementwiseEngine>(Options{}, platform());
  engine->runtime().open();
  std::optional<Elementwise> gpu(std::move(engine));
  const auto in_child = [&] {
    std::array values{1, 2};
    EXPECT_THAT([&] { gpu->map(std::span(values), std::span(values), "x + 1"); },
                ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("forked")));
    EXPECT_THAT(values, ::testing::ElementsAre(1, 2));
    gpu.reset();
  };
  EXPECT_EQ(status_of_child(in_child), 0);
}

TEST(ForkInMidCall, LeavesTheChildNoLockOrThreadToWaitFor) {
  std::promise<void> opening;
  std::promise<void> forked;
  const auto hold_locks = [&](const DeviceInfo& /*unused*/) {
    const ExitGate gate;
    opening.set_value();
    forked.get_future().wait();
  };
  ExitGate::close_at_exit();
  std::optional<Rig> rig(std::in_place, kEnforced, host_platform({.on_open = hold_locks}));
  auto call = std::async(std::launch::async, [&] { return sort_ints(rig->sorter, 5000); });
  opening.get_future().wait();
  const auto in_child = [&] {
    expect_forked(sort_ints(rig->sorter, 5000));
    rig.reset();
  };
  EXPECT_EQ(status_of_child(in_child), 0);
  forked.set_value();
  EXPECT_TRUE(call.get().on_gpu());
}

TEST(ForkDeathTest, BeforeTheGpuStartsLeavesItToTheChild) {
  const auto in_new_process = [] {
    Rig rig({.threshold = 5000}, host_platform());
    sort_ints(rig.sorter, 2000);
    _exit(status_of_child([&] { EXPECT_TRUE(sort_ints(rig.sorter, 5000).on_gpu()); }) == 0 ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(in_new_process(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace offload::test
