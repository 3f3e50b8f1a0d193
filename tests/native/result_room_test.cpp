#include "plan/result_room.hpp"

#include <gtest/gtest.h>

#include "device/units.hpp"

namespace offload::test {
namespace {

constexpr std::size_t kElements = 10'000'000;

TEST(ResultRoom, FitsWhatTheLastCallUsedAndShrinksByDegrees) {
  ResultRoom room;
  room.record_use(kElements, 100 * kElements);
  EXPECT_GT(room.bytes(2 * kElements), 200 * kElements);
  EXPECT_LT(room.bytes(2 * kElements), 300 * kElements);
  room.record_use(kElements, kElements);
  EXPECT_GT(room.bytes(kElements), 50 * kElements);
  for (int call = 0; call < 20; ++call) room.record_use(kElements, kElements);
  EXPECT_EQ(room.expected_bytes(kElements), kElements);
}

TEST(ResultRoom, GrowsSeveralfoldAfterAnOverflow) {
  ResultRoom room;
  const std::size_t first = room.bytes(kElements);
  room.record_overflow(kElements, first + 1, false);
  EXPECT_GE(room.bytes(kElements), 4 * first);
}

TEST(ResultRoom, HasFewerContainersIfTheyAreLarge) {
  ResultRoom room;
  const std::size_t bytes = room.bytes(kElements);
  const std::size_t stretch = room.stretch(kElements);
  room.record_overflow(kElements, 10 * kKiB * kElements, true);
  EXPECT_EQ(room.bytes(kElements), bytes);
  EXPECT_GT(room.stretch(kElements), 3 * stretch);
}

}  // namespace
}  // namespace offload::test
