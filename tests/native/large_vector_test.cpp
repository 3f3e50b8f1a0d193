#include "lambda/large_vector.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>

namespace offload {
namespace {

TEST(LargeVector, KeepsItsElementsOnTheWayToHugePagesAndBack) {
  constexpr std::size_t kCount = 1'200'001;
  LargeVector<std::size_t> numbers;
  while (numbers.size() < kCount) numbers.push_back(numbers.size());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(numbers.data()) % os::kHugePageBytes, 0);
  EXPECT_EQ(std::reduce(numbers.begin(), numbers.end()), kCount * (kCount - 1) / 2);

  numbers.resize(3);
  numbers.shrink_to_fit();
  EXPECT_EQ(numbers, (LargeVector<std::size_t>{0, 1, 2}));
}

}  // namespace
}  // namespace offload
