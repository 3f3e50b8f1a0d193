#include "expressions.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "cuda_peers.hpp"
#include "keys.hpp"
#include "offload/elementwise.hpp"
#include "timing.hpp"

namespace offload::bench {
namespace {

struct ExpressionTrial {
  const char* operation;
  const char* expression;
  std::size_t bytes_up;
  std::size_t bytes_down;
  std::function<void(const char* expression)> call;
  std::function<void()> loop;
  std::function<bool()> is_right;
};

double median_ms(int runs, const std::function<void()>& call) {
  const auto timed = [&] {
    call();
    return Phases{};
  };
  return median_run(runs, [] {}, timed).ms;
}

/// Whole numbers so small that no type overflows or rounds.
template <class T>
std::vector<T> make_values(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<T> values(count);
  std::ranges::generate(values, [&] { return static_cast<T>(random() % 11); });
  return values;
}

template <class T>
std::vector<ExpressionRow> measure(const std::string& type, const std::vector<T>& xs,
                                   const std::vector<T>& ys, int runs) {
  const std::size_t count = xs.size();
  const std::size_t bytes = count * sizeof(T);
  std::vector<T> results(count);
  std::vector<T> expected(count);
  std::vector<double> reals(count);
  std::vector<double> expected_reals(count);
  double sum = 0;
  double expected_sum = 0;

  const auto same_results = [&] { return results == expected; };
  const std::vector<ExpressionTrial> trials{
      {"map", "3 * x + 1", bytes, bytes,
       [&](const char* text) { map(std::span(xs), std::span(results), text); },
       [&] {
         std::ranges::transform(xs, expected.begin(),
                                [](T x) { return static_cast<T>(3 * x + 1); });
       },
       same_results},
      {"map", "sin(1.0 * x) * exp(-0.1 * x)", bytes, count * sizeof(double),
       [&](const char* text) { map(std::span(xs), std::span(reals), text); },
       [&] {
         std::ranges::transform(xs, expected_reals.begin(),
                                [](double x) { return std::sin(x) * std::exp(-0.1 * x); });
       },
       [&] {
         return std::ranges::equal(reals, expected_reals,
                                   [](double a, double b) { return std::abs(a - b) < 1e-14; });
       }},
      {"zip", "x * y + x", 2 * bytes, bytes,
       [&](const char* text) { zip(std::span(xs), std::span(ys), std::span(results), text); },
       [&] {
         std::ranges::transform(xs, ys, expected.begin(),
                                [](T x, T y) { return static_cast<T>(x * y + x); });
       },
       same_results},
      {"reduce", "x + y", bytes, 0,
       [&](const char* text) { sum = offload::reduce(std::span(xs), 0.0, text); },
       [&] { expected_sum = std::accumulate(xs.begin(), xs.end(), 0.0); },
       [&] { return sum == expected_sum; }}};

  std::vector<ExpressionRow> rows;
  for (const ExpressionTrial& trial : trials) {
    const double offload_ms = median_ms(runs, [&] { trial.call(trial.expression); });
    const double loop_ms = median_ms(runs, trial.loop);
    if (!trial.is_right()) throw std::runtime_error(std::string(trial.expression) + " is wrong");
    rows.push_back({trial.operation, trial.expression, type, count, offload_ms,
                    link_ms(trial.bytes_up, trial.bytes_down, runs), loop_ms});
  }
  return rows;
}

}  // namespace

std::vector<ExpressionRow> measure_expressions(const std::string& type, std::size_t count, int runs,
                                               std::uint64_t seed) {
  return with_key_type(type, [&]<class T>(T) {
    return measure(type, make_values<T>(count, seed), make_values<T>(count, seed + 1), runs);
  });
}

}  // namespace offload::bench
