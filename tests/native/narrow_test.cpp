// Large arrays: the narrow form on the link, the bits that a sort skips, and the early start.
#include "fixtures.hpp"
#include "narrow_tiles.hpp"
#include "support/faulty_platform.hpp"
#include "transfer/narrow_array.hpp"

namespace offload::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using tiles::kTileBytes;

// Each ends with part of a tile.
constexpr std::size_t kNarrowedBytes = 32 * kMiB + 8008;
constexpr std::size_t kEarlyBytes = 64 * kMiB + 8008;

/// `base`, plus random values in the bits of `mask`.
template <class Key>
std::vector<Key> keys_near(std::uint64_t base, std::uint64_t mask, std::size_t bytes) {
  std::mt19937_64 random(mask);
  std::vector<Key> keys(bytes / sizeof(Key));
  for (Key& key : keys) {
    const std::uint64_t bits = base + (random() & mask);
    std::memcpy(&key, &bits, sizeof key);
  }
  return keys;
}

/// Takes the keys to the narrow form and back, with each vector width. Returns each tile's planes.
template <class Bits>
std::vector<int> round_trip(const std::vector<Bits>& source) {
  const auto bytes = std::as_bytes(std::span(source));
  std::vector<std::byte> table(bytes.size() / kTileBytes);
  for (const VectorWidth vectors : {VectorWidth::kSse2, VectorWidth::kAvx2, VectorWidth::kAvx512}) {
    if (vectors > widest_vectors()) continue;
    SpanArray keys(bytes);
    std::vector<std::byte> narrow(bytes.size());
    NarrowArray(keys, sizeof(Bits), table, vectors).read(0, narrow, CopyStyle::kStreaming);

    std::vector<Bits> back(source.size());
    SpanArray result(std::as_writable_bytes(std::span(back)));
    NarrowArray(result, sizeof(Bits), table, vectors).write(0, narrow, CopyStyle::kStreaming);
    EXPECT_TRUE(back == source);
  }
  std::vector<int> planes(table.size());
  std::ranges::transform(table, planes.begin(), std::to_integer<int>);
  return planes;
}

TEST(NarrowForm, HasAsFewPlanesAsEachTileNeeds) {
  std::vector<std::uint64_t> keys;
  for (const unsigned bits : {0U, 15U, 17U, 31U, 33U, 47U, 49U, 63U}) {
    // The base makes the keys wrap round.
    const std::vector tile =
        keys_near<std::uint64_t>(~0ULL - 9, (std::uint64_t{1} << bits) - 1, kTileBytes);
    keys.insert(keys.end(), tile.begin(), tile.end());
  }
  keys.insert(keys.end(), {1, 2, ~0ULL});
  EXPECT_THAT(round_trip(keys), ElementsAre(0, 1, 2, 2, 3, 3, 4, 4));
}

TEST(NarrowForm, ReachesExactlyAsFarAsAPlaneDoes) {
  constexpr std::size_t kKeys = tiles::Tile<std::uint32_t>::kKeys;
  std::vector<std::uint32_t> keys(5 * kKeys, 100);
  keys[0] += 32'767;
  keys[2 * kKeys - 1] -= 32'768;
  keys[2 * kKeys] += 32'768;
  keys[4 * kKeys - 1] -= 32'769;
  EXPECT_THAT(round_trip(keys), ElementsAre(1, 1, 2, 2, 0));
}

class LargeSort : public OnEachBackend {
 protected:
  /// The parts of the keys' bytes that crossed the link.
  struct Shares {
    double up;
    double down;
  };

  /// `job` takes a Sorter and the keys. It must do the same to them on the GPU as on the CPU.
  template <class Key, class Job>
  Shares check(std::vector<Key> keys, const Job& job) {
    std::vector expected = keys;
    job(cpu_, std::span(expected));
    if (!rig_) rig_.emplace(kEnforced, with_faults(platform(), faults_));
    faults_.bytes_up = faults_.bytes_down = 0;
    const Decision decision = job(rig_->sorter, std::span(keys));
    EXPECT_TRUE(decision.on_gpu()) << explain(decision);
    EXPECT_TRUE(std::ranges::equal(keys, expected, {}, bits_of<Key>, bits_of<Key>));
    const auto bytes = static_cast<double>(std::span(keys).size_bytes());
    return {static_cast<double>(faults_.bytes_up) / bytes,
            static_cast<double>(faults_.bytes_down) / bytes};
  }

  template <class Key>
  Shares sort(std::vector<Key> keys, Order order = Order::kAscending,
              std::endian byte_order = std::endian::native) {
    return check(std::move(keys), [&](Sorter& sorter, std::span<Key> all) {
      return sorter.sort(all, order, byte_order);
    });
  }

  static auto are(double up, double down) {
    constexpr double kBases = 0.025;
    return ::testing::FieldsAre(DoubleNear(up, kBases), DoubleNear(down, kBases));
  }

  Faults faults_;

 private:
  Sorter cpu_{{.mode = Mode::kOff}};
  std::optional<Rig> rig_;
};
INSTANTIATE_TEST_SUITE_P(On, LargeSort, each_backend(), backend_name);

constexpr std::uint64_t kNewYear = 1'735'689'600'000;
constexpr std::uint64_t low_bits(unsigned count) { return ~std::uint64_t{} >> (64 - count); }

TEST_P(LargeSort, SendsCloseKeysNarrowBothWays) {
  EXPECT_THAT(sort(keys_near<std::int64_t>(kNewYear, low_bits(36), kNarrowedBytes)),
              are(0.75, 0.5));
  EXPECT_THAT(sort(keys_near<std::int64_t>(kNewYear, low_bits(28), kNarrowedBytes)),
              are(0.5, 0.25));
  EXPECT_THAT(sort(keys_near<std::int64_t>(7, 0, kNarrowedBytes)), are(0, 0));
}

TEST_P(LargeSort, SendsKeysThatDoNotNarrowAsTheyAre) {
  EXPECT_THAT(sort(keys_near<std::int64_t>(0, low_bits(64), kNarrowedBytes)), are(1, 1));
  EXPECT_THAT(sort(keys_near<std::int32_t>(0, low_bits(30), kNarrowedBytes)), are(1, 0.5));
  EXPECT_THAT(sort(keys_near<std::int64_t>(0, low_bits(9), 32 * kMiB)), are(1, 1));
}

TEST_P(LargeSort, LeavesTheUploadPlainIfTheLinkOutrunsTheThreads) {
  faults_.link_rate = 1000;
  EXPECT_THAT(sort(keys_near<std::int64_t>(kNewYear, low_bits(28), kNarrowedBytes)), are(1, 0.25));
}

TEST_P(LargeSort, KeepsOutliersThatTheSampleMissed) {
  constexpr std::size_t kLongs = kNarrowedBytes / sizeof(std::int64_t);
  // The last lies after the last whole tile.
  for (const std::size_t outlier : {std::size_t{5000}, kLongs - 1}) {
    std::vector keys = keys_near<std::int64_t>(kNewYear, low_bits(12) << 8U, kNarrowedBytes);
    keys[outlier] = std::numeric_limits<std::int64_t>::min() + 1;
    EXPECT_LT(sort(std::move(keys)).up, 0.6);
  }
}

TEST_P(LargeSort, SkipsBitsOnlyWhereTheOrderAllows) {
  const std::uint64_t middle = low_bits(9) << 11U;
  sort(keys_near<std::int64_t>(1ULL << 63U, middle, kNarrowedBytes), Order::kDescending);
  EXPECT_EQ(faults_.sorted_bits, middle);
  sort(keys_near<std::int64_t>(0, middle, kNarrowedBytes), Order::kAscending, std::endian::big);
  EXPECT_EQ(faults_.sorted_bits, kernels::kAllBits);
  sort(keys_near<std::uint64_t>(low_bits(63) - 999, middle, kNarrowedBytes));
  EXPECT_EQ(faults_.sorted_bits, ~low_bits(11));
  sort(keys_near<double>(bits_of(-1.5), middle, kNarrowedBytes), Order::kDescending);
  EXPECT_EQ(faults_.sorted_bits, kernels::kAllBits);
}

TEST_P(LargeSort, ServesTheWholeFamily) {
  const std::vector keys = keys_near<std::int64_t>(kNewYear, low_bits(10) << 4U, kNarrowedBytes);
  std::vector<Index> indices(keys.size());
  const auto argsort = [&](Sorter& sorter, std::span<std::int64_t> all) {
    const Decision decision = sorter.argsort(all, indices);
    std::ranges::copy(indices, all.begin());
    return decision;
  };
  const auto pairs = [&](Sorter& sorter, std::span<std::int64_t> all) {
    std::iota(indices.begin(), indices.end(), 0);
    const Decision decision = sorter.sort_pairs(all, std::span(indices), Order::kDescending);
    std::ranges::transform(all, indices, all.begin(), std::bit_xor());
    return decision;
  };
  const auto top = [&](Sorter& sorter, std::span<std::int64_t> all) {
    std::vector<std::int64_t> largest(5000);
    const Decision decision = sorter.top_k(all, std::span(largest));
    std::ranges::copy(largest, all.begin());
    return decision;
  };
  const auto rows = [](Sorter& sorter, std::span<std::int64_t> all) {
    return sorter.sort_rows(all.first(all.size() / 200 * 200), 200);
  };
  EXPECT_THAT(check(keys, argsort), are(0.25, 0.5));
  EXPECT_THAT(check(keys, pairs), are(0.75, 0.75));
  EXPECT_THAT(check(keys, top), are(0.25, 0));
  EXPECT_THAT(check(keys, rows), are(0.25, 0.25));
}

TEST_P(LargeSort, MergesTheEarlyAndTheLateKeys) {
  EXPECT_THAT(sort(keys_near<std::int32_t>(0, low_bits(32), kEarlyBytes)), are(1, 0.5));
  std::vector doubles = keys_near<double>(0, ~(1ULL << 62U), kEarlyBytes);
  constexpr std::array kSpecial{0.0, std::numeric_limits<double>::quiet_NaN(), -0.0, HUGE_VAL,
                                -HUGE_VAL};
  std::ranges::copy(kSpecial, doubles.begin());
  std::ranges::copy(kSpecial, doubles.rbegin());
  sort(std::move(doubles), Order::kDescending);
  // The late keys need as many passes as the early ones, and then one more.
  for (const std::uint64_t last_key : {0U, 1U << 16U}) {
    std::vector keys = keys_near<std::int64_t>(0, low_bits(14), kEarlyBytes);
    keys.back() = static_cast<std::int64_t>(last_key);
    EXPECT_THAT(sort(std::move(keys)), are(0.25, 0.25));
  }
}

}  // namespace
}  // namespace offload::test
