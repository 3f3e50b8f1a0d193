// Every operation, on the CPU, on a device in one piece, and on a device in many.
#include <numeric>
#include <string>

#include "fixtures.hpp"

namespace offload::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

enum class Path : std::uint8_t { kCpu, kWhole, kPieces };

/// The stable permutation, from Java's rules.
template <class Key>
std::vector<Index> java_order(const std::vector<Key>& keys, Order order) {
  std::vector<Index> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto before = [&](Index a, Index b) {
    if (order == Order::kDescending) std::swap(a, b);
    return !std::isnan(keys[a]) && java_less(keys[a], keys[b]);
  };
  std::ranges::sort(indices,
                    [&](Index a, Index b) { return before(a, b) || (!before(b, a) && a < b); });
  return indices;
}

template <class T>
std::vector<T> gathered(const std::vector<T>& from, std::span<const Index> indices) {
  std::vector<T> to;
  for (const Index index : indices) to.push_back(from[index]);
  return to;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

template <class Key>
bool same_but_for_payloads(const std::vector<Key>& a, const std::vector<Key>& b) {
  return std::ranges::equal(
      a, b, [](Key x, Key y) { return std::isnan(x) ? std::isnan(y) : bits_of(x) == bits_of(y); });
}

template <class Key>
void swap_bytes(std::vector<Key>& keys) {
  for (Key& key : keys) std::ranges::reverse(std::as_writable_bytes(std::span(&key, 1)));
}

class Family : public ::testing::TestWithParam<std::tuple<Backend, Path>> {
 protected:
  static constexpr std::size_t kCap = 96 * kKiB;

  void SetUp() override {
    if (backend() == Backend::kCuda && devices().empty()) GTEST_SKIP() << "no GPU";
  }

  static Backend backend() { return std::get<Backend>(GetParam()); }
  static Path path() { return std::get<Path>(GetParam()); }

  /// Calls `test` with keys of each type: random ones, and ones with many ties.
  template <class Test>
  void for_each_input(const Test& test) {
    const auto with_type = [&]<class Key>(Key) {
      const std::vector<std::size_t> counts = path() == Path::kPieces
                                                  ? std::vector<std::size_t>{kCap / sizeof(Key) + 1}
                                                  : std::vector<std::size_t>{1, 17, 4865, 30'001};
      for (const std::size_t count : counts) {
        SCOPED_TRACE(std::to_string(count) + " keys of type " + typeid(Key).name());
        std::vector keys = random_keys<Key>(count, count);
        test(keys);
        for (std::size_t i = 0; i < count; ++i) keys[i] = keys[i * 7919 % count % 200];
        test(keys);
      }
    };
    std::apply(
        [&](auto... zeros) { (with_type(zeros), ...); },
        std::tuple<std::int8_t, std::uint16_t, std::int32_t, std::uint64_t, float, double>());
  }

  static void expect_path(const Decision& decision) {
    EXPECT_EQ(decision.on_gpu(), path() != Path::kCpu) << explain(decision);
    EXPECT_EQ(decision.pieces > 1, path() == Path::kPieces) << explain(decision);
  }

  Rig rig{{.mode = path() == Path::kCpu ? Mode::kOff : Mode::kEnforce,
           .device_memory = path() == Path::kPieces ? std::optional(kCap) : std::nullopt},
          backend() == Backend::kCuda ? cuda_platform() : host_platform()};
  Sorter& sorter = rig.sorter;
};

std::string path_name(const ::testing::TestParamInfo<Family::ParamType>& info) {
  return std::array{"Cpu", "Host", "HostPieces", "Cuda", "CudaPieces"}.at(info.index);
}

INSTANTIATE_TEST_SUITE_P(On, Family,
                         ::testing::Values(std::tuple(Backend::kHost, Path::kCpu),
                                           std::tuple(Backend::kHost, Path::kWhole),
                                           std::tuple(Backend::kHost, Path::kPieces),
                                           std::tuple(Backend::kCuda, Path::kWhole),
                                           std::tuple(Backend::kCuda, Path::kPieces)),
                         path_name);

constexpr std::array kOrders{Order::kAscending, Order::kDescending};

TEST_P(Family, SortsInEitherOrderAndEitherByteOrder) {
  for_each_input([&](const auto& source) {
    const std::vector expected = java_sorted(source);
    for (const Order order : kOrders) {
      for (const std::endian byte_order : {std::endian::little, std::endian::big}) {
        std::vector keys = source;
        if (byte_order != std::endian::native) swap_bytes(keys);
        expect_path(sorter.sort(std::span(keys), order, byte_order));
        if (byte_order != std::endian::native) swap_bytes(keys);
        if (order == Order::kDescending) std::ranges::reverse(keys);
        EXPECT_TRUE(same_keys(expected, keys));
      }
    }
  });
}

TEST_P(Family, ArgsortIsStable) {
  for_each_input([&](const auto& keys) {
    for (const Order order : kOrders) {
      std::vector<Index> permutation(keys.size());
      expect_path(sorter.argsort(std::span(keys), permutation, order));
      EXPECT_TRUE(permutation == java_order(keys, order));
    }
  });
}

TEST_P(Family, ValuesOfEveryWidthMoveWithTheirKeys) {
  for_each_input([&](const auto& source) {
    const auto check = [&]<class Value>(Value, Order order) {
      const std::vector permutation = java_order(source, order);
      const std::vector source_values = random_keys<Value>(source.size(), 2);
      std::vector keys = source;
      std::vector values = source_values;
      expect_path(sorter.sort_pairs(std::span(keys), std::span(values), order));
      EXPECT_TRUE(same_bits(keys, gathered(source, permutation)));
      EXPECT_TRUE(same_bits(values, gathered(source_values, permutation)));
    };
    check(std::int8_t{}, Order::kAscending);
    check(std::int16_t{}, Order::kDescending);
    check(float{}, Order::kAscending);
    check(std::int64_t{}, Order::kDescending);
  });
}

TEST_P(Family, ObjectsFollowTheirKeys) {
  const std::vector source = random_keys<std::int16_t>(kCap);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < source.size(); ++i) names.push_back(std::to_string(i));
  const std::vector permutation = java_order(source, Order::kDescending);
  const std::vector expected = gathered(names, permutation);

  std::vector objects = names;
  const auto key_of = [&](const std::string& name) { return source[std::stoul(name)]; };
  expect_path(sorter.sort_by(std::span(objects), key_of, Order::kDescending));
  EXPECT_TRUE(objects == expected);

  std::vector keys = source;
  expect_path(sorter.sort_pairs(std::span(keys), std::span(names), Order::kDescending));
  EXPECT_TRUE(names == expected);
  EXPECT_TRUE(keys == gathered(source, permutation));
}

TEST_P(Family, SegmentsOfAnyLengthsAreSortedApart) {
  for_each_input([&]<class Key>(const std::vector<Key>& source) {
    const auto count = static_cast<Index>(source.size());
    std::mt19937 random(count);
    // The longest is more than a piece.
    for (const Index longest : {3U, 256U, 300U, count}) {
      std::vector<Index> offsets{count / 20};
      const Index end = count - count / 30;
      while (offsets.back() < end) {
        offsets.push_back(
            std::min(end, offsets.back() + static_cast<Index>(random() % (longest + 1))));
      }
      std::vector keys = source;
      expect_path(sorter.sort_segments(std::span(keys), offsets));
      std::vector expected = source;
      for (std::size_t i = 1; i < offsets.size(); ++i) {
        std::sort(expected.begin() + offsets[i - 1], expected.begin() + offsets[i], java_less<Key>);
      }
      EXPECT_TRUE(same_but_for_payloads(expected, keys)) << longest;
      EXPECT_TRUE(same_bits(java_sorted(keys), java_sorted(source)));
    }
  });
}

TEST_P(Family, TopKIsTheStartOfTheSortedOrder) {
  for_each_input([&]<class Key>(const std::vector<Key>& keys) {
    for (const Order order : kOrders) {
      std::vector sorted = keys;
      Sorter({.mode = Mode::kOff}).sort(std::span(sorted), order);
      for (const std::size_t k : {std::size_t{1}, keys.size() / 3 + 1, keys.size()}) {
        std::vector<Key> top(k);
        expect_path(sorter.top_k(std::span(keys), std::span(top), order));
        EXPECT_TRUE(same_bits(top, {sorted.data(), sorted.data() + k})) << k;
      }
    }
  });
}

TEST_P(Family, TopKWithIndicesIsTheStartOfTheStableOrder) {
  for_each_input([&]<class Key>(const std::vector<Key>& keys) {
    for (const Order order : kOrders) {
      const std::vector expected = java_order(keys, order);
      for (const std::size_t k : {keys.size() / 3 + 1, keys.size()}) {
        std::vector<Key> top(k);
        std::vector<Index> indices(k);
        expect_path(sorter.top_k(std::span(keys), std::span(top), indices, order));
        EXPECT_TRUE(std::ranges::equal(indices, std::span(expected).first(k))) << k;
        EXPECT_TRUE(same_bits(top, gathered(keys, indices))) << k;
      }
      Index first = 0;
      expect_path(order == Order::kAscending ? sorter.arg_min(std::span(keys), first)
                                             : sorter.arg_max(std::span(keys), first));
      EXPECT_EQ(first, expected[0]);
    }
  });
}

TEST_P(Family, SelectFindsTheKeysAtRanks) {
  for_each_input([&]<class Key>(const std::vector<Key>& keys) {
    const auto last = static_cast<Index>(keys.size() - 1);
    const std::vector<Index> ranks{last / 2, 0, last, last / 2, last - last / 100};
    const std::vector expected = gathered(java_sorted(keys), ranks);
    std::vector<Key> together(ranks.size());
    expect_path(sorter.select(std::span(keys), ranks, std::span(together)));
    EXPECT_TRUE(same_but_for_payloads(expected, together));
    std::vector<Key> singly(ranks.size());
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      expect_path(sorter.select(std::span(keys), ranks[i], singly[i]));
    }
    EXPECT_TRUE(same_bits(together, singly));
  });
}

class Arguments : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(storage, ElementsAre(4, 3, 2, 1)); }

  template <class Error, class Call>
  static void expect_error(const char* message, const Call& call) {
    EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(message)));
  }

  Rig rig{kEnforced, host_platform()};
  Sorter& sorter = rig.sorter;
  std::vector<Index> storage{4, 3, 2, 1};
  std::span<Index> keys{storage};
  std::vector<Index> five = std::vector<Index>(5);
};

TEST_F(Arguments, ThatDisagreeAreRefusedWithTheirValues) {
  using Invalid = std::invalid_argument;
  expect_error<Invalid>("4 keys but 5 indices", [&] { sorter.argsort(keys, five); });
  expect_error<Invalid>("4 keys but 5 values", [&] { sorter.sort_pairs(keys, std::span(five)); });
  expect_error<Invalid>("overlaps", [&] { sorter.argsort(keys, keys); });
  expect_error<Invalid>("overlaps", [&] { sorter.sort_pairs(keys.first(2), keys.subspan(1, 2)); });
  expect_error<Invalid>("1 results but 4 indices", [&] {
    sorter.top_k(keys, std::span(five).first(1), std::span(five).last(4));
  });
  expect_error<Invalid>("overlaps", [&] { sorter.top_k(keys, std::span(five).first(4), keys); });
  expect_error<Invalid>("no offsets", [&] { sorter.sort_segments(keys, {}); });
  expect_error<Invalid>("offsets[2] = 1 is less than the 3",
                        [&] { sorter.sort_segments(keys, std::vector<Index>{0, 3, 1}); });
  expect_error<Invalid>("4 keys are not whole rows of 3", [&] { sorter.sort_rows(keys, 3); });
  expect_error<Invalid>("5 ranks but 1",
                        [&] { sorter.select(keys, five, std::span(five).first(1)); });
}

TEST_F(Arguments, OutOfRangeAreRefusedWithTheirValues) {
  using Beyond = std::out_of_range;
  expect_error<Beyond>("offset 5 is beyond the 4 keys",
                       [&] { sorter.sort_segments(keys, std::vector<Index>{0, 2, 5}); });
  expect_error<Beyond>("k = 5 is more than the 4 keys", [&] { sorter.top_k(keys, five); });
  expect_error<Beyond>("more than the 0 keys", [&] { sorter.arg_max(keys.first(0), five[0]); });
  expect_error<Beyond>("rank 4 is beyond the 4 keys", [&] { sorter.select(keys, 4, five[0]); });
}

TEST_F(Arguments, ThatAskForNothingAreFine) {
  EXPECT_EQ(sorter.top_k(keys, {}).reason, Reason::kTooSmall);
  EXPECT_EQ(sorter.select(keys, {}, std::span<Index>()).reason, Reason::kTooSmall);
  EXPECT_EQ(sorter.sort_segments(keys, std::vector<Index>{2, 2}).reason, Reason::kTooSmall);
  EXPECT_EQ(sorter.sort_rows(keys.first(0), 0).reason, Reason::kTooSmall);
  EXPECT_EQ(sorter.argsort(keys.first(0), {}).reason, Reason::kTooSmall);
}

TEST(Rows, AreSortedApart) {
  Rig rig(kEnforced, host_platform());
  std::array matrix{3, 2, 1, 0, 5, -1};
  EXPECT_TRUE(rig.sorter.sort_rows(std::span(matrix), 3).on_gpu());
  EXPECT_THAT(matrix, ElementsAre(1, 2, 3, -1, 0, 5));
}

}  // namespace
}  // namespace offload::test
