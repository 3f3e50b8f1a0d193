#include "plan/result_room.hpp"

#include <gtest/gtest.h>

#include "device/units.hpp"

namespace offload::test {
namespace {

constexpr std::size_t kResults = 10'000'000;

TEST(ResultRoom, FitsWhatTheLastCallUsedAndShrinksByDegrees) {
  ResultRoom room;
  room.record_use(kResults, 100 * kResults);
  EXPECT_GT(room.bytes(2 * kResults), 200 * kResults);
  EXPECT_LT(room.bytes(2 * kResults), 300 * kResults);
  room.record_use(kResults, kResults);
  EXPECT_GT(room.bytes(kResults), 50 * kResults);
  for (int call = 0; call < 20; ++call) room.record_use(kResults, kResults);
  EXPECT_EQ(room.expected_bytes(kResults), kResults);
}

TEST(ResultRoom, GrowsSeveralfoldAfterAnOverflow) {
  ResultRoom room;
  const std::size_t first = room.bytes(kResults);
  room.record_overflow(kResults, first + 1, false);
  EXPECT_GE(room.bytes(kResults), 4 * first);
}

TEST(ResultRoom, HasFewerContainersIfTheyAreLarge) {
  ResultRoom room;
  const std::size_t bytes = room.bytes(kResults);
  const std::size_t stretch = room.stretch(kResults);
  room.record_overflow(kResults, 10 * kKiB * kResults, true);
  EXPECT_EQ(room.bytes(kResults), bytes);
  EXPECT_GT(room.stretch(kResults), 3 * stretch);
}

TEST(ResultRoom, HasFewerContainersOnlyWhileThatSparesTheHostMuch) {
  const auto stretch_after = [](std::size_t each_container, std::size_t each_element,
                                Nanos kernel) {
    ResultRoom room;
    for (int call = 0; call < 10; ++call) {
      const std::size_t containers = kResults / room.stretch(kResults);
      room.record_containers(kResults, containers * each_container + kResults * each_element,
                             kernel);
    }
    return room.stretch(kResults);
  };
  const std::size_t usual = ResultRoom().stretch(kResults);
  EXPECT_EQ(stretch_after(512, 0, Millis(3)) / (usual - 1), 4);
  EXPECT_EQ(stretch_after(512, 0, Millis(100)), usual);
  EXPECT_EQ(stretch_after(16, 32, Millis(3)), usual);
}

}  // namespace
}  // namespace offload::test
