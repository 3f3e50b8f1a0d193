#include "offload/elementwise.hpp"

#include <future>
#include <numeric>

#include "elementwise/elementwise_engine.hpp"
#include "elementwise/expression_kernels.hpp"
#include "native/fixtures.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

Elementwise on(std::unique_ptr<Platform> platform, const Options& options = {}) {
  return Elementwise(std::make_unique<ElementwiseEngine>(options, std::move(platform)));
}

auto throws_for(Reason reason) {
  return Throws<DeviceError>(Property(&DeviceError::reason, reason));
}

constexpr const char* kScale = "3 * x + 1";

std::vector<std::uint32_t> scaled(std::vector<std::uint32_t> values) {
  for (std::uint32_t& value : values) value = 3 * value + 1;
  return values;
}

/// Each value stands for the function t -> high * t + low. Applying one after another is
/// associative, but the order matters.
constexpr const char* kCompose = "(x >> 32) * (y >> 32) << 32 | unsigned(x * (y >> 32) + y)";

std::uint64_t compose(std::uint64_t x, std::uint64_t y) {
  return (x >> 32U) * (y >> 32U) << 32U | static_cast<std::uint32_t>(x * (y >> 32U) + y);
}

std::vector<std::uint64_t> random_functions(std::size_t count) {
  std::vector functions = random_keys<std::uint64_t>(count);
  // An even factor would wipe out what came before.
  for (std::uint64_t& function : functions) function |= std::uint64_t{1} << 32U;
  return functions;
}

class Expressions : public OnEachCompiler {};
INSTANTIATE_TEST_SUITE_P(, Expressions, each_backend(), backend_name);

TEST_P(Expressions, MapAtEverySizeInPlaceOrNot) {
  Elementwise gpu = on(platform());
  for (const std::size_t count : {0U, 1U, 255U, 257U, 4096U, 4097U, 300'001U, (8U << 20U) + 1}) {
    std::vector values = random_keys<std::uint32_t>(count);
    const std::vector expected = scaled(values);
    std::vector<std::uint32_t> results(count);
    gpu.map(std::span(std::as_const(values)), std::span(results), kScale);
    EXPECT_TRUE(results == expected) << count;
    gpu.map(std::span(values), std::span(values), kScale);
    EXPECT_TRUE(values == expected) << count;
  }
}

TEST_P(Expressions, ZipMixesTypes) {
  Elementwise gpu = on(platform());
  const std::array<std::int8_t, 3> bytes{-128, 5, 127};
  const std::array<std::uint16_t, 3> shorts{65535, 4, 0};
  std::array<bool, 3> less{};
  gpu.zip(std::span(bytes), std::span(shorts), std::span(less), "x < y // a comment");
  EXPECT_THAT(less, ElementsAre(true, false, false));
  std::array<double, 3> reals{4, 9, 0.25};
  gpu.zip(std::span(less), std::span(reals), std::span(reals), "x ? -y : sqrt(y)");
  EXPECT_THAT(reals, ElementsAre(-4, 3, 0.5));
}

TEST_P(Expressions, RoundsEachOperationAndKeepsSubnormals) {
  constexpr float kTiny = std::numeric_limits<float>::denorm_min();
  std::array xs{1 + 0x1p-12F, kTiny};
  // Fused, the first would be 0x1p-24 larger.
  on(platform()).zip(std::span(xs), std::span(xs), std::span(xs), "x > 1 ? x * y - 1 : x + y");
  EXPECT_THAT(xs, ElementsAre(0x1p-11F, 2 * kTiny));
}

TEST_P(Expressions, ReduceKeepsTheOrderAndUsesTheInitialValueOnce) {
  constexpr std::uint64_t kInitial = 0x300000005;
  for (const Options& options : {Options{}, Options{.device_memory = 100 * kKiB}}) {
    Elementwise gpu = on(platform(), options);
    for (const std::size_t count : {0U, 1U, 2U, 15U, 16U, 17U, 257U, 4096U, 4097U, 100'003U}) {
      const std::vector functions = random_functions(count);
      EXPECT_EQ(gpu.reduce(std::span(functions), kInitial, kCompose),
                std::accumulate(functions.begin(), functions.end(), kInitial, compose))
          << count;
    }
  }
}

TEST_P(Expressions, ReduceWidensToTheInitialValue) {
  const std::vector<std::int8_t> bytes(100'000, -100);
  EXPECT_EQ(on(platform()).reduce(std::span(bytes), std::int64_t{1}, "x + y"), 1 - 10'000'000);
}

TEST_P(Expressions, FuseATermWithTheReduction) {
  const std::vector xs = random_keys<std::int8_t>(100'003);
  const std::vector ys = random_keys<std::int32_t>(xs.size());
  const std::int64_t product =
      std::transform_reduce(xs.begin(), xs.end(), ys.begin(), 1L, std::plus(),
                            [](std::int64_t x, std::int64_t y) { return x * y; });
  for (const auto cap : {std::optional<std::size_t>(), std::optional(100 * kKiB)}) {
    Elementwise gpu = on(platform(), {.device_memory = cap});
    EXPECT_EQ(gpu.zip_reduce(std::span(xs), std::span(ys), "1LL * x * y", 1L, "x + y"), product);
    EXPECT_EQ(gpu.map_reduce(std::span(xs), "x < 0", 0, "x + y"),
              std::ranges::count_if(xs, [](std::int8_t x) { return x < 0; }));
    EXPECT_THAT([&] { return gpu.zip_reduce(std::span(xs).first(2), std::span(ys), "x", 0, "x"); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("2 xs but 100003 ys")));
  }
}

TEST_P(Expressions, AFloatSumDoesNotDependOnTheChunks) {
  std::vector<float> values(300'007);
  std::ranges::transform(random_keys<std::int32_t>(values.size()), values.begin(),
                         [](std::int32_t value) { return static_cast<float>(value) / 7; });
  const float whole = on(platform()).reduce(std::span(values), 0.0F, "x + y");
  EXPECT_NEAR(whole / std::accumulate(values.begin(), values.end(), 0.0), 1, 1e-4);
  for (const std::size_t cap : {40 * kKiB, 80 * kKiB, 300 * kKiB}) {
    EXPECT_EQ(on(platform(), {.device_memory = cap}).reduce(std::span(values), 0.0F, "x + y"),
              whole);
  }
}

TEST_P(Expressions, TakesArraysLargerThanTheDevice) {
  Elementwise gpu = on(platform(), {.device_memory = 200 * kKiB});
  const std::vector xs = random_keys<std::uint8_t>(500'001);
  std::vector ys = random_keys<std::uint64_t>(xs.size());
  std::vector expected = ys;
  std::ranges::transform(xs, ys, expected.begin(), std::minus());
  gpu.zip(std::span(xs), std::span(ys), std::span(ys), "x - y");
  EXPECT_TRUE(ys == expected);
  EXPECT_THAT(
      [&] {
        on(platform(), {.device_memory = kKiB})
            .zip(std::span(xs), std::span(ys), std::span(ys), "x - y");
      },
      throws_for(Reason::kDeviceMemory));
}

TEST_P(Expressions, AFaultAtAnyOperationLeavesTheInputAsItWas) {
  const std::vector original = random_keys<std::uint32_t>(4 * 4096 + 5);
  for (const bool fatal : {false, true}) {
    Faults faults;
    int operation = 0;
    do {
      Elementwise gpu = on(with_faults(platform(), faults), {.device_memory = 64 * kKiB});
      std::vector values = original;
      faults.fail_at(++operation, fatal);
      try {
        gpu.map(std::span(values), std::span(values), kScale);
        EXPECT_TRUE(values == scaled(original)) << operation;
      } catch (const DeviceError&) {
        EXPECT_TRUE(faults.fired() && values == original) << operation;
      }
    } while (faults.fired());
    EXPECT_GT(operation, 25);
  }
}

TEST_P(Expressions, ServesManyThreads) {
  Elementwise gpu = on(platform());
  std::vector<std::future<bool>> checks(6);
  for (std::size_t thread = 0; thread < checks.size(); ++thread) {
    checks[thread] = std::async(std::launch::async, [&gpu, thread] {
      std::vector values = random_keys<std::uint32_t>(200'000 + thread, thread);
      const std::vector expected = scaled(values);
      gpu.map(std::span(values), std::span(values), kScale);
      return values == expected;
    });
  }
  for (auto& check : checks) EXPECT_TRUE(check.get());
}

TEST_P(Expressions, RefusesBadInputAndGoesOnWorking) {
  Elementwise gpu = on(platform());
  std::array<std::uint32_t, 4> values{1, 2, 3, 4};
  const std::span all(values);
  for (const char* expression : {"x + y", "x +* 2", "{nonsense}"}) {
    EXPECT_THAT([&] { gpu.map(all, all, expression); },
                ThrowsMessage<CompileError>(AllOf(HasSubstr("expression"), HasSubstr("error"))));
  }
  EXPECT_THROW(gpu.map(all, all, ""), CompileError);
  EXPECT_THAT([&] { gpu.map(all.first(1), all.last(2), kScale); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("1 elements but 2 results")));
  EXPECT_THAT([&] { gpu.zip(all.last(3), all.first(3), all.last(3), "x"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("overlap")));
  gpu.map(all, all, kScale);
  EXPECT_THAT(values, ElementsAre(4, 7, 10, 13));
}

TEST(ExpressionsWithNoGpu, SayWhy) {
  std::array values{1};
  EXPECT_THAT(
      [&] { on(host_platform({.devices = 0})).map(std::span(values), std::span(values), "x"); },
      throws_for(Reason::kNoDevice));
  EXPECT_THAT(
      [&] { Elementwise({.mode = Mode::kOff}).map(std::span(values), std::span(values), "x"); },
      throws_for(Reason::kDisabled));
}

TEST(ExpressionKernels, CompileWithNvrtc) {
  Runtime runtime({}, cuda_platform());
  if (!can_compile(runtime.platform())) GTEST_SKIP() << "no NVRTC";
  const std::array<detail::Input, 2> inputs{
      {{detail::ElementType::of<bool>(), {}}, {detail::ElementType::of<std::uint64_t>(), {}}}};
  const auto real = detail::ElementType::of<float>();
  for (const std::string& source :
       {transform_source(inputs, real, "x ? sinf(y) : fma(1.0 * y, 2.0, 1.0)"),
        fold_source(inputs, "x ? y : 0", real, "max(x, y)")}) {
    EXPECT_FALSE(runtime.kernels().image(source, {0, "", 7, 5})->empty());
  }
}

}  // namespace
}  // namespace offload::test
