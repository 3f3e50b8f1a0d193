#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <thread>
#include <vector>

#include "offload/sort.hpp"
#include "sort/standalone_sorts.hpp"
#include "support/host_platform.hpp"

namespace offload {

inline void PrintTo(Reason reason, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << code(reason);
}

}  // namespace offload

namespace offload::test {

inline const Options kEnforced{.mode = Mode::kEnforce};
inline constexpr KeyType kInt = KeyType::of<std::int32_t>();

/// A Sorter, with its runtime and its engine in view.
struct Rig {
  Rig(const Options& options, std::unique_ptr<Platform> platform, CpuSort cpu = CpuSort::kVqsort)
      : Rig(std::make_unique<StandaloneSorts>(options, cpu, std::move(platform))) {}
  explicit Rig(std::unique_ptr<StandaloneSorts> owned)
      : runtime(owned->runtime()), engine(owned->engine()), sorter(std::move(owned)) {}

  Runtime& runtime;
  SortEngine& engine;
  Sorter sorter;
};

enum class Backend : std::uint8_t { kHost, kCuda };

/// Runs on the host test device, and on the GPU where there is one.
class OnEachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::kCuda && devices().empty()) GTEST_SKIP() << "no GPU";
  }

  static std::unique_ptr<Platform> platform() {
    return GetParam() == Backend::kCuda ? cuda_platform() : host_platform();
  }
};

inline bool can_compile(Platform& platform) {
  try {
    platform.compiler().identity({}, Arithmetic::kExact);
    return true;
  } catch (const CompileError&) {
    return false;
  }
}

/// The same, for tests that compile kernels.
class OnEachCompiler : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    if (!IsSkipped() && !can_compile(*platform())) GTEST_SKIP() << "no NVRTC";
  }
};

inline auto each_backend() { return ::testing::Values(Backend::kHost, Backend::kCuda); }

inline std::string backend_name(const ::testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::kCuda ? "Cuda" : "Host";
}

/// Random bits, which for floats include NaNs of both signs, with the extreme values mixed in.
template <class Key>
std::vector<Key> random_keys(std::size_t count, std::uint64_t seed = 1) {
  using Limits = std::numeric_limits<Key>;
  const std::array extremes{Key{},
                            static_cast<Key>(-Key{}),
                            Limits::lowest(),
                            Limits::max(),
                            Limits::denorm_min(),
                            Limits::infinity(),
                            static_cast<Key>(-Limits::infinity()),
                            Limits::quiet_NaN(),
                            static_cast<Key>(-Limits::quiet_NaN()),
                            Limits::signaling_NaN()};
  std::mt19937_64 random(seed);
  std::vector<Key> keys(count);
  for (Key& key : keys) {
    const std::uint64_t bits = random();
    std::memcpy(&key, &bits, sizeof key);
    if (bits % 61 == 0) key = extremes.at(random() % extremes.size());
  }
  return keys;
}

template <class Key>
std::uint64_t bits_of(Key key) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &key, sizeof key);
  return bits;
}

/// Java's order, written from its rules and not from the product's key map. NaNs go by their bits.
template <class Key>
bool java_less(Key a, Key b) {
  if constexpr (std::floating_point<Key>) {
    if (std::isnan(a)) return std::isnan(b) && bits_of(a) < bits_of(b);
    if (std::isnan(b)) return true;
    if (a == b) return std::signbit(a) && !std::signbit(b);
  }
  return a < b;
}

template <class Key>
std::vector<Key> java_sorted(std::vector<Key> keys) {
  std::ranges::sort(keys, [](Key a, Key b) { return java_less(a, b); });
  return keys;
}

/// Compares bit for bit, but lets the NaNs at the end come in any order.
template <class Key>
::testing::AssertionResult same_keys(const std::vector<Key>& expected, std::vector<Key> actual) {
  const auto last_number =
      std::find_if(actual.rbegin(), actual.rend(), [](Key key) { return !std::isnan(key); });
  std::sort(last_number.base(), actual.end(), java_less<Key>);
  const auto [left, right] =
      std::ranges::mismatch(expected, actual, {}, bits_of<Key>, bits_of<Key>);
  if (left == expected.end() && right == actual.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "keys differ at " << left - expected.begin() << " of " << expected.size();
}

/// Sorts, checks the result, and returns the decision.
template <class Key>
Decision checked_sort(Sorter& sorter, std::vector<Key> keys) {
  const std::vector expected = java_sorted(keys);
  Decision decision = sorter.sort(std::span(keys));
  EXPECT_TRUE(same_keys(expected, keys)) << explain(decision);
  return decision;
}

inline Decision sort_ints(Sorter& sorter, std::size_t count) {
  return checked_sort(sorter, random_keys<std::int32_t>(count, count));
}

/// For what happens on another thread. The deadline only keeps a failure from hanging.
template <class Condition>
bool eventually(const Condition& condition) {
  const auto deadline = Clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace offload::test
