#include "measure.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "cuda_peers.hpp"
#include "keys.hpp"
#include "timing.hpp"

namespace offload::bench {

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

Series Bench::measure(const std::string& type, const std::string& distribution,
                      const std::vector<std::size_t>& counts) {
  Series series{type, distribution, {}};
  for (const std::size_t count : counts) {
    series.rows.push_back(with_key_type(
        type, [&]<class Key>(Key) { return this->measure_row<Key>(distribution, count); }));
  }
  return series;
}

template <class Key>
Row Bench::measure_row(const std::string& distribution, std::size_t count) {
  const std::vector<Key> source = make_keys<Key>(distribution, count, seed_);
  std::vector<Key> expected = source;
  cpu_.sort(std::span(expected));
  std::vector<Key> keys;

  const auto median = [&](std::string_view name, const auto& sort) {
    const Run run = median_run(runs_, [&] { keys = source; }, sort);
    if (keys == expected) return run;
    throw std::runtime_error(
        fmt::format("{} sorted {} {} keys wrongly", name, count, distribution));
  };

  const Run offload = median("Offload", [&] { return require_gpu(gpu_.sort(std::span(keys))); });
  const Run thrust = median("Thrust", [&] {
    thrust_sort(keys.data(), keys.size());
    return Phases{};
  });
  const Run vqsort = median("vqsort", [&] { return cpu_.sort(std::span(keys)).phases; });
  return {count,     offload.ms, offload.phases, cached_link_ms(count * sizeof(Key)),
          thrust.ms, vqsort.ms};
}

double Bench::cached_link_ms(std::size_t bytes) {
  if (!link_ms_.contains(bytes)) link_ms_[bytes] = link_ms(bytes, bytes, runs_);
  return link_ms_[bytes];
}

}  // namespace offload::bench
