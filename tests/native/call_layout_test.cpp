#include "lambda/call_layout.hpp"

#include <gtest/gtest.h>

namespace offload {
namespace {

TEST(CallLayout, ASumHasAsManyThreadsAsTheCardRunsAtOnce) {
  const compiler::Program sum{
      .pipeline = {.stages = {{compiler::Step::kSum, compiler::Type::kInt}}}};
  for (const int threads : {1024, 1536, 2048}) {
    const DeviceInfo card{.name = "", .multiprocessors = 40, .threads_per_multiprocessor = threads};
    const Grid grid =
        CallLayout(sum, *Terminal::of(sum.pipeline), {.count = 100'000'000}, card, 0, 0).grid;
    EXPECT_EQ(grid.blocks[0] * grid.threads[0], 40 * threads);
  }
}

}  // namespace
}  // namespace offload
