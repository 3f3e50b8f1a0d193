// Measures kernels/generated/java_math.hpp in a kernel. OFFLOAD_MATH_SAMPLES sets how many random
// arguments each function gets.
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <span>

#include "native/fixtures.hpp"
#include "native/java_math_cases.hpp"

namespace offload::test::math {
namespace {

using Limits = std::numeric_limits<double>;

constexpr std::size_t kBatch = 1U << 16U;

/// An entry for each function, which takes the points and room for the results.
std::string kernel_source() {
  std::string source = "#include \"java_math.hpp\"\n";
  for (const Function& function : functions()) {
    source += fmt::format(R"(
extern "C" __global__ void apply_{0}(const double (*points)[2], double* results, unsigned count) {{
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) results[i] = java::math::{0}(points[i][0]{1});
}})",
                          function.name, function.arguments == 2 ? ", points[i][1]" : "");
  }
  return source;
}

class Calculator {
 public:
  explicit Calculator(Backend backend)
      : runtime_({}, backend == Backend::kCuda ? cuda_platform() : host_platform()) {}

  /// Takes up to kBatch points.
  std::vector<double> evaluate(const std::string& name, std::span<const Point> points) {
    if (points.size() > kBatch) throw std::length_error("too many points");
    constexpr unsigned kThreads = 128;
    std::byte* memory = workspace_.device_memory().data();
    const struct {
      DevicePointer points;
      DevicePointer results;
      unsigned count;
    } arguments{memory, memory + kPointBytes, static_cast<unsigned>(points.size())};
    const Grid grid{{arguments.count / kThreads + 1, 1, 1}, {kThreads, 1, 1}};
    std::vector<double> results(points.size());
    const std::span arrived = pinned_.subspan(kPointBytes, std::span(results).size_bytes());

    std::ranges::copy(std::as_bytes(points), pinned_.begin());
    Queue& queue = workspace_.queue();
    queue.upload(pinned_.first(points.size_bytes()), arguments.points);
    queue.launch(*module_->entry("apply_" + name), grid, std::as_bytes(std::span(&arguments, 1)));
    queue.download(arguments.results, arrived);
    const Fence done = queue.mark();
    queue.drain();
    EXPECT_TRUE(eventually([&] { return queue.reached(done); }));
    std::memcpy(results.data(), arrived.data(), arrived.size());
    return results;
  }

 private:
  static constexpr std::size_t kPointBytes = kBatch * sizeof(Point);
  static constexpr std::size_t kBytes = kPointBytes + kBatch * sizeof(double);

  Runtime runtime_;
  Runtime::Lease lease_ = runtime_.lease(0, Runtime::Start::kWait);
  std::unique_ptr<Module> module_ =
      lease_.context().device().load(*runtime_.kernels().image(kernel_source(), lease_.info()));
  GpuContext::Workspace workspace_{lease_.context(), {kBytes, kBytes}};
  std::span<std::byte> pinned_ = workspace_.take_pinned(kBytes);
};

std::size_t sample_count() {
  const char* wanted = std::getenv("OFFLOAD_MATH_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
  return wanted == nullptr ? kBatch : std::stoull(wanted);
}

std::vector<Point> draw(const Function& function, std::size_t count, Random& random) {
  std::vector<Point> points(count);
  for (std::size_t i = 0; i < count; ++i) {
    points[i] = function.sources[i % function.sources.size()](random);
  }
  return points;
}

/// Infinite for a wrong NaN or sign. Infinity counts as the number after the largest.
double ulps_between(double actual, Exact exact) {
  if (std::isnan(actual) || std::isnan(exact)) {
    return std::isnan(actual) == std::isnan(exact) ? 0 : Limits::infinity();
  }
  if (std::signbit(actual) != std::signbit(exact)) return Limits::infinity();
  const auto capped = [](Exact x) { return std::min(std::abs(x), 0x1p1024L); };
  const int exponent = std::clamp(std::ilogb(exact), -1022, 1023);
  return static_cast<double>(std::ldexp(std::abs(capped(actual) - capped(exact)), 52 - exponent));
}

struct Worst {
  double ulps = 0;
  Point at{};

  void measure(const Function& function, std::span<const Point> points,
               std::span<const double> results) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double error = ulps_between(results[i], function.exact(points[i].x, points[i].y));
      if (error > ulps) *this = {error, points[i]};
    }
  }
};

std::vector<double> with_negatives(std::vector<double> values) {
  for (const double value : std::vector(values)) values.push_back(-value);
  return values;
}

std::vector<Point> all_pairs(const std::vector<double>& xs, const std::vector<double>& ys) {
  std::vector<Point> points;
  for (const double x : xs) {
    for (const double y : ys) points.push_back({x, y});
  }
  return points;
}

/// Where the Javadoc names the result for every function.
std::vector<double> limits() {
  return with_negatives({0, Limits::infinity(), Limits::quiet_NaN()});
}

std::vector<double> edges() {
  constexpr double kNearestToARightAngle = 0x1.6ac5b262ca1ffp849;
  return with_negatives({Limits::denorm_min(),
                         3 * Limits::denorm_min(),
                         neighbour(Limits::min(), -1),
                         Limits::min(),
                         0x1p-537,
                         0x1p-54,
                         0.25,
                         0.5,
                         neighbour(1, -1),
                         1,
                         neighbour(1, 1),
                         1.5,
                         2,
                         2.5,
                         3,
                         4,
                         1023,
                         1024,
                         1074,
                         1075,
                         0x1p31,
                         0x1p32 + 1,
                         0x1p52 - 0.5,
                         0x1p52 + 1,
                         0x1p53 - 1,
                         0x1p53,
                         0x1p53 + 2,
                         0x1p63,
                         1e22,
                         0x1p512,
                         kNearestToARightAngle,
                         Limits::max()});
}

class JavaMath : public OnEachCompiler {
 protected:
  static constexpr int kRun = 16;
  static inline std::map<Backend, Calculator> calculators;

  static void TearDownTestSuite() { calculators.clear(); }

  static std::vector<double> evaluate(const std::string& name, std::span<const Point> points,
                                      Backend backend = GetParam()) {
    return calculators.try_emplace(backend, backend).first->second.evaluate(name, points);
  }

  static void expect_results(const std::string& name, std::span<const Point> points,
                             const std::function<Exact(Point)>& expected) {
    const std::vector results = evaluate(name, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto nearest = static_cast<double>(expected(points[i]));
      ASSERT_EQ(ulps_between(results[i], nearest), 0)
          << name << points[i] << " is " << results[i] << ", not " << nearest;
    }
  }

  /// Moves each point to where the result next changes. In a flat stretch, only there can it slip.
  static std::vector<Point> at_next_change(const Function& function, std::vector<Point> points,
                                           double Point::* argument) {
    const std::vector start = evaluate(function.name, points);
    for (std::int64_t stride = std::int64_t{1} << 48U; stride > 0; stride /= 2) {
      std::vector further = points;
      for (Point& point : further) point.*argument = neighbour(point.*argument, stride);
      const std::vector results = evaluate(function.name, further);
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (results[i] == start[i]) points[i] = further[i];
      }
    }
    return points;
  }

  static void expect_monotonic(const Function& function, const std::vector<Point>& centres,
                               double Point::* argument, Trend trend) {
    std::vector<Point> runs;
    for (const Point& centre : centres) {
      for (int step = -kRun / 2; step < kRun / 2; ++step) {
        runs.emplace_back(centre).*argument = neighbour(centre.*argument, step);
      }
    }
    const std::vector results = evaluate(function.name, runs);
    for (std::size_t i = 1; i < runs.size(); ++i) {
      if (i % kRun == 0 || trend(runs[i]) != trend(runs[i - 1])) continue;
      const int direction = sign(runs[i].*argument - runs[i - 1].*argument) * trend(runs[i]);
      ASSERT_GE(direction * sign(results[i] - results[i - 1]), 0)
          << function.name << " turns back between " << runs[i - 1] << " and " << runs[i];
    }
  }
};

TEST_P(JavaMath, StaysWithinTheErrorThatJavaAllows) {
  fmt::print("function allowed   worst  at\n");
  for (const Function& function : functions()) {
    Worst worst;
    const std::vector hard = all_pairs(edges(), edges());
    worst.measure(function, hard, evaluate(function.name, hard));
    Random random(1);
    for (std::size_t done = 0; done < sample_count(); done += kBatch) {
      const std::vector points = draw(function, kBatch, random);
      worst.measure(function, points, evaluate(function.name, points));
    }
    fmt::print("{:8} {:7.1f} {:7.3f}  {:a}{}\n", function.name, function.allowed_ulps, worst.ulps,
               worst.at.x, function.arguments == 2 ? fmt::format(", {:a}", worst.at.y) : "");
    EXPECT_LT(worst.ulps, function.allowed_ulps) << function.name << worst.at;
  }
}

TEST_P(JavaMath, KeepsTheSpecialValues) {
  for (const Function& function : functions()) {
    const auto exact = [&](Point point) { return function.exact(point.x, point.y); };
    expect_results(function.name, all_pairs(limits(), limits()), exact);
    if (function.arguments == 1) continue;
    expect_results(function.name, all_pairs(limits(), edges()), exact);
    expect_results(function.name, all_pairs(edges(), limits()), exact);
  }
}

TEST_P(JavaMath, IsSemiMonotonic) {
  for (const Function& function : functions()) {
    for (const auto& [argument, trend] :
         {std::pair{&Point::x, function.trend_in_x}, std::pair{&Point::y, function.trend_in_y}}) {
      if (trend == nullptr) continue;
      Random random(2);
      for (std::size_t done = 0; done < sample_count() && !HasFailure(); done += kBatch) {
        const std::vector centres = draw(function, kBatch / kRun, random);
        expect_monotonic(function, centres, argument, trend);
        expect_monotonic(function, at_next_change(function, centres, argument), argument, trend);
      }
    }
  }
}

TEST_P(JavaMath, GivesPowersOfIntegersExactlyWhereTheyFit) {
  std::vector<Point> points;
  for (int base = -300; base <= 300; ++base) {
    Exact power = base;
    for (int exponent = 1; exponent < 1024 && static_cast<double>(power) == power; ++exponent) {
      points.push_back({static_cast<double>(base), static_cast<double>(exponent)});
      power *= base;
    }
  }
  for (int exponent = -1074; exponent < 0; ++exponent) {
    points.push_back({2, static_cast<double>(exponent)});
  }
  expect_results("pow", points, [](Point point) { return java_pow(point.x, point.y); });
}

TEST_P(JavaMath, GivesFirstPowersSquaresAndSquareRootsAsTheJvmDoes) {
  Random random(3);
  std::vector bases = edges();
  std::generate_n(std::back_inserter(bases), 10'000,
                  [&, any = magnitudes()] { return any(random); });
  expect_results("pow", all_pairs(bases, {1, 2, 0.5}), [](Point point) {
    return point.y == 1 ? point.x : point.y == 2 ? point.x * point.x : std::sqrt(point.x);
  });
}

TEST_P(JavaMath, GivesWholeLogarithmsAndRootsExactly) {
  std::vector<Point> tens;
  for (int n = -307; n <= 308; ++n) {
    tens.push_back({std::stod("1e" + std::to_string(n)), static_cast<double>(n)});
  }
  std::vector<Point> cubes;
  for (int n = -2000; n <= 2000; ++n) cubes.push_back({1.0 * n * n * n, static_cast<double>(n)});
  expect_results("log10", tens, &Point::y);
  expect_results("cbrt", cubes, &Point::y);
}

TEST_P(JavaMath, ReachesTheLimitsOfExpm1AndTanhWithinHalfAnUlp) {
  // Both come that near where e^-t = 2^-54: expm1 at -t, and tanh at (t + ln 2) / 2.
  const auto beyond = [](Exact start) {
    std::vector<Point> points;
    for (std::int64_t steps = 1; steps < std::int64_t{1} << 61U; steps += steps / 8 + 1) {
      points.push_back({neighbour(static_cast<double>(start), steps)});
    }
    return points;
  };
  expect_results("expm1", beyond(-54 * kLn2), [](Point) { return -1; });
  expect_results("tanh", beyond(27.5L * kLn2), [](Point) { return 1; });
  expect_results("tanh", beyond(-27.5L * kLn2), [](Point) { return -1; });
}

TEST_P(JavaMath, GivesTheSameBitsOnAGpuAsOnTheHost) {
  if (GetParam() == Backend::kHost) GTEST_SKIP() << "the Cuda variant compares the two";
  try {
    calculators.try_emplace(Backend::kHost, Backend::kHost);
  } catch (const CompileError& error) {
    if (!error.compiler_missing()) throw;
    GTEST_SKIP() << error.what();
  }
  for (const Function& function : functions()) {
    Random random(4);
    const std::vector points = draw(function, kBatch, random);
    const std::vector on_host = evaluate(function.name, points, Backend::kHost);
    expect_results(function.name, points, [&, i = 0U](Point) mutable { return on_host.at(i++); });
  }
}

INSTANTIATE_TEST_SUITE_P(, JavaMath, each_backend(), backend_name);

}  // namespace
}  // namespace offload::test::math
