#include "fixtures.hpp"
#include "transfer/copy_pool.hpp"
#include "transfer/host_cpu.hpp"

namespace offload::test {
namespace {

TEST(StreamingCopy, WritesExactlyItsRangeAtAnyAlignmentAndVectorWidth) {
  const std::vector source = random_keys<std::uint8_t>(1000);
  for (const VectorWidth vectors : {VectorWidth::kSse2, VectorWidth::kAvx2, VectorWidth::kAvx512}) {
    if (vectors > widest_vectors()) continue;
    for (std::size_t offset = 0; offset < 70; ++offset) {
      for (const std::size_t bytes : {0U, 1U, 63U, 64U, 65U, 128U, 900U}) {
        const auto from = std::as_bytes(std::span(source)).subspan(3, bytes);
        std::vector<std::byte> actual(1000);
        std::vector<std::byte> expected(1000);
        copy_bytes(from, &actual[offset], CopyStyle::kStreaming, vectors);
        std::ranges::copy(from, &expected[offset]);
        ASSERT_EQ(actual, expected) << offset << " " << bytes;
      }
    }
  }
}

TEST(CopyPool, RunsEachPieceOnceForManyCallers) {
  CopyPool pool(5, {});
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 12; ++caller) {
    callers.emplace_back([&] {
      for (std::size_t pieces = 0; pieces < 200; ++pieces) {
        std::vector<int> runs(pieces);
        CopyPool::Batch(pool, pieces, 5, [&](std::size_t piece) { ++runs[piece]; }).run_all();
        ASSERT_THAT(runs, ::testing::Each(1));
      }
    });
  }
}

TEST(CopyPool, HelpersRunOnlyWhatIsReleased) {
  CopyPool pool(3, {});
  std::atomic<int> runs;
  {
    CopyPool::Batch batch(pool, 100, 3, [&](std::size_t) { ++runs; });
    ASSERT_TRUE(eventually([&] {
      batch.release(40);
      return batch.finished() == 40;
    }));
    EXPECT_FALSE(batch.run_one_piece());
  }
  EXPECT_EQ(runs, 40);
}

TEST(CopyPool, AnAbandonedBatchWaitsForThePiecesUnderWay) {
  CopyPool pool(2, {});
  std::atomic<int> started;
  std::atomic<int> ended;
  {
    CopyPool::Batch batch(pool, 10'000, 2, [&](std::size_t) {
      ++started;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ++ended;
    });
    ASSERT_TRUE(eventually([&] {
      batch.release(10'000);
      return started > 0;
    }));
  }
  EXPECT_EQ(started, ended);
  EXPECT_LT(ended, 10'000);
}

TEST(CopyPool, HelpersThatFailToSetUpTakeNoWork) {
  CopyPool pool(3, [] { return false; });
  std::vector<std::thread::id> workers(1000);
  CopyPool::Batch(pool, workers.size(), 3, [&](std::size_t piece) {
    workers[piece] = std::this_thread::get_id();
  }).run_all();
  EXPECT_THAT(workers, ::testing::Each(std::this_thread::get_id()));
}

}  // namespace
}  // namespace offload::test
