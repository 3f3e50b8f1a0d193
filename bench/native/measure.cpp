#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <random>
#include <stdexcept>
#include <utility>

#include "cuda_peers.hpp"

namespace offload::bench {
namespace {

template <class Key>
std::vector<Key> make_keys(const std::string& distribution, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<Key>(static_cast<std::int64_t>(random())); };
  std::vector<Key> keys(count);
  if (distribution == "few-distinct") {
    std::array<Key, 16> values{};
    std::ranges::generate(values, uniform);
    std::ranges::generate(keys, [&] { return values.at(random() % values.size()); });
  } else if (distribution == "skewed") {
    // Half the keys are 1, a sixth are 2, and so on down a long tail.
    constexpr std::uint64_t kRange = 1U << 30U;
    std::ranges::generate(keys, [&] {
      const std::uint64_t value = kRange / (1 + random() % kRange);
      return static_cast<Key>(value);
    });
  } else {
    std::ranges::generate(keys, uniform);
  }
  if (distribution.ends_with("sorted")) Sorter({.mode = Mode::kOff}).sort(std::span(keys));
  if (distribution == "nearly-sorted") {
    for (std::size_t swap = 0; swap < count / 100; ++swap) {
      std::swap(keys[random() % count], keys[random() % count]);
    }
  }
  return keys;
}

struct Run {
  double ms;
  Phases phases;
};

}  // namespace

std::optional<std::size_t> Series::crossover() const {
  const auto lead = [](const Row& row) { return std::log(row.vqsort_ms / row.offload_ms); };
  std::size_t first_win = rows.size();
  while (first_win > 0 && lead(rows[first_win - 1]) > 0) --first_win;
  if (first_win == rows.size()) return std::nullopt;
  if (first_win == 0) return rows.front().count;
  const Row& loss = rows[first_win - 1];
  const Row& win = rows[first_win];
  const double growth = static_cast<double>(win.count) / static_cast<double>(loss.count);
  return static_cast<std::size_t>(static_cast<double>(loss.count) *
                                  std::pow(growth, lead(loss) / (lead(loss) - lead(win))));
}

Bench::Bench(int runs, std::uint64_t seed) : runs_(runs), seed_(seed) {}

const std::map<std::string, Bench::Measure>& Bench::by_type() {
  static const std::map<std::string, Measure> measures{
      {"int", &Bench::measure_row<std::int32_t>},   {"long", &Bench::measure_row<std::int64_t>},
      {"float", &Bench::measure_row<float>},        {"double", &Bench::measure_row<double>},
      {"short", &Bench::measure_row<std::int16_t>}, {"char", &Bench::measure_row<std::uint16_t>},
      {"byte", &Bench::measure_row<std::int8_t>}};
  return measures;
}

std::vector<std::string> Bench::types() {
  std::vector<std::string> names;
  for (const auto& [name, measure] : by_type()) names.push_back(name);
  return names;
}

std::vector<std::string> Bench::distributions() {
  return {"uniform", "few-distinct", "skewed", "sorted", "nearly-sorted"};
}

Series Bench::measure(const std::string& type, const std::string& distribution,
                      const std::vector<std::size_t>& counts) {
  Series series{type, distribution, {}};
  for (const std::size_t count : counts) {
    series.rows.push_back((this->*by_type().at(type))(distribution, count));
  }
  return series;
}

template <class Key>
Row Bench::measure_row(const std::string& distribution, std::size_t count) {
  const std::vector<Key> source = make_keys<Key>(distribution, count, seed_);
  std::vector<Key> expected = source;
  cpu_.sort(std::span(expected));
  std::vector<Key> keys;

  // One run more than is counted, to warm up.
  const auto median = [&](std::string_view name, const auto& sort) {
    std::vector<Run> runs;
    while (std::cmp_less_equal(runs.size(), runs_)) {
      keys = source;
      const auto start = std::chrono::steady_clock::now();
      const Phases phases = sort();
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      if (keys != expected) {
        throw std::runtime_error(
            fmt::format("{} sorted {} {} keys wrongly", name, count, distribution));
      }
      runs.push_back({time.count(), phases});
    }
    runs.erase(runs.begin());
    std::ranges::sort(runs, {}, &Run::ms);
    return runs[runs.size() / 2];
  };

  const Run offload = median("Offload", [&] {
    const Decision decision = gpu_.sort(std::span(keys));
    if (!decision.on_gpu()) throw std::runtime_error("the sort ran on the " + explain(decision));
    return decision.phases;
  });
  const Run thrust = median("Thrust", [&] {
    thrust_sort(keys.data(), keys.size());
    return Phases{};
  });
  const Run vqsort = median("vqsort", [&] { return cpu_.sort(std::span(keys)).phases; });
  return {count,     offload.ms, offload.phases, cached_link_ms(count * sizeof(Key)),
          thrust.ms, vqsort.ms};
}

double Bench::cached_link_ms(std::size_t bytes) {
  if (!link_ms_.contains(bytes)) link_ms_[bytes] = link_ms(bytes, runs_);
  return link_ms_[bytes];
}

}  // namespace offload::bench
