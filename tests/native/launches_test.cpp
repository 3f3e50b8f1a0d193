#include "lambda/launches.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace offload {
namespace {

constexpr std::size_t kShardedElements = 1'000'003;

/// Arrays of bytes: a gathered one, a stencil that passes both its ends, one that is written far
/// from its start, and one that is read and written.
HeapImage image_to_launch() {
  HeapImage image;
  const auto add = [&](bool read, bool written, std::size_t bytes) {
    image.objects.push_back(
        {.kind = HeapImage::Kind::kArray, .read = read, .written = written, .bytes = bytes});
  };
  add(true, false, 5 * kShardedElements);
  add(true, false, 777);
  add(false, true, 20 * kShardedElements);
  add(true, true, 8 * kShardedElements);
  image.narrow({0, 5, -9000, 9000}, kShardedElements, false);
  image.narrow({2, 6, 1'234'567, 1'234'570}, kShardedElements, false);
  image.narrow({3, 7, 3, 5000}, kShardedElements, false);
  image.lay_out();
  return image;
}

/// Where a byte of an array lies in the image; for one outside it, where the nearest does.
std::size_t place_in(const HeapImage::Object& array, std::int64_t byte) {
  const auto start = static_cast<std::int64_t>(array.start);
  const auto last = static_cast<std::int64_t>(array.bytes) - 1;
  return array.offset + static_cast<std::size_t>(std::clamp<std::int64_t>(byte - start, 0, last));
}

class LaunchesOfLength : public testing::TestWithParam<std::size_t> {
 protected:
  const HeapImage image_ = image_to_launch();
  const Launches launches_{image_, kShardedElements, GetParam()};
};

TEST_P(LaunchesOfLength, EachByteIsSentOnceAndBeforeItIsRead) {
  ASSERT_EQ(image_.affine().size(), 3);
  std::vector<char> times_sent(image_.bytes());
  const auto all_sent = [&](std::size_t start, std::size_t end) {
    return std::all_of(times_sent.data() + start, times_sent.data() + end,
                       [](char times) { return times == 1; });
  };
  std::size_t sent = 0;
  for (std::size_t launch = 0; launch < launches_.count(); ++launch) {
    launches_.sent().for_each_part(sent, launches_.needs(launch) - sent,
                                   [&](Range part, std::size_t) {
                                     for (std::size_t byte = part.start; byte < part.end; ++byte)
                                       ++times_sent[byte];
                                   });
    sent = launches_.needs(launch);
    const auto last = static_cast<std::int64_t>(launches_.elements(launch).end) - 1;
    for (const HeapImage::Affine& array : image_.affine()) {
      const HeapImage::Object& object = image_.objects[array.object];
      const std::size_t end = place_in(object, array.end - 1 + last * array.stride) + 1;
      EXPECT_TRUE(!object.read || all_sent(object.offset, end)) << launch;
    }
    EXPECT_TRUE(all_sent(image_.objects[1].offset, image_.objects[1].offset + 777));
  }
  EXPECT_EQ(sent, image_.sent().bytes());
  EXPECT_TRUE(all_sent(image_.sent().start, image_.sent().end));
  EXPECT_LT(launches_.needs(0), 12 * GetParam() + 64 * kKiB);
}

TEST_P(LaunchesOfLength, WhatIsFinishedEndsWhereTheNextShardMayWrite) {
  EXPECT_EQ(launches_.elements(launches_.count() - 1).end, kShardedElements);
  for (std::size_t launch = 0; launch + 1 < launches_.count(); ++launch) {
    const auto next = static_cast<std::int64_t>(launches_.elements(launch + 1).start);
    const std::vector<Range> finished = launches_.finished_by(launch);
    ASSERT_EQ(finished.size(), 2);
    EXPECT_EQ(finished[0].end, place_in(image_.objects[2], 1'234'567 + 6 * next));
    EXPECT_EQ(finished[1].end, place_in(image_.objects[3], 3 + 7 * next));
  }
}

INSTANTIATE_TEST_SUITE_P(Lambdas, LaunchesOfLength,
                         testing::Values(kShardedElements, kShardedElements - 1, 131'072));

}  // namespace
}  // namespace offload
