#include "heap/reach.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <limits>

namespace offload {
namespace {

using compiler::AffineAccess;
using compiler::InputSum;
using ::testing::FieldsAre;
using ::testing::Optional;

class ReachOfRows : public ::testing::Test {
 protected:
  static constexpr std::int32_t kMost = std::numeric_limits<std::int32_t>::max();

  /// For the elements 10 to 19.
  std::optional<Reach> with_width(std::int32_t value, const std::vector<AffineAccess>& accesses) {
    std::memcpy(image_.inputs.data(), &value, sizeof value);
    return reach_of(accesses, image_, 10, 10);
  }

  void SetUp() override { image_.inputs.resize(48); }

  HeapImage image_;
  const InputSum width_ = InputSum::of(0);
  const AffineAccess row_{.stride = width_, .loops = {{InputSum(1), width_}}};
};

TEST_F(ReachOfRows, FollowsTheInputs) {
  EXPECT_THAT(with_width(100, {row_}), Optional(FieldsAre(100, 0, 99)));
  EXPECT_THAT(with_width(7, {row_}), Optional(FieldsAre(7, 0, 6)));
}

TEST_F(ReachOfRows, TakesInEveryAccess) {
  const AffineAccess above{.stride = width_, .least = -1, .start = InputSum() - width_};
  EXPECT_THAT(with_width(100, {row_, above}), Optional(FieldsAre(100, -101, 99)));
}

TEST_F(ReachOfRows, CountsALoopsIterationsByItsStep) {
  const AffineAccess backwards{.stride = width_, .loops = {{InputSum(-3), width_, -3, InputSum()}}};
  EXPECT_THAT(with_width(9, {backwards}), Optional(FieldsAre(9, -6, 0)));
  EXPECT_THAT(with_width(10, {backwards}), Optional(FieldsAre(10, -9, 0)));
}

TEST_F(ReachOfRows, AnArrayStandsForItsLengthAndNullForZero) {
  image_.objects.push_back({.length = 12});
  image_.links_in_inputs.push_back({16, 0});
  EXPECT_EQ(value_of(InputSum(2) * InputSum::of(16) + InputSum::of(32), image_), 24);
}

TEST_F(ReachOfRows, IsAbsentWhereAnythingMayWrap) {
  EXPECT_FALSE(with_width(0, {row_}));
  EXPECT_FALSE(with_width(-5, {row_}));
  EXPECT_FALSE(with_width(kMost / 19, {row_}));
  EXPECT_FALSE(with_width(-5, {{.stride = InputSum(1), .loops = {{InputSum(1), width_}}}}));
  EXPECT_FALSE(with_width(1 << 20, {{.stride = InputSum(1), .loops = {{width_, width_}}}}));

  const AffineAccess up_to{.stride = InputSum(1), .loops = {{InputSum(1), InputSum(4), 1, width_}}};
  EXPECT_TRUE(with_width(kMost - 1, {up_to}));
  EXPECT_FALSE(with_width(kMost, {up_to}));
}

}  // namespace
}  // namespace offload
