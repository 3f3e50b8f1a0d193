#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <cstdint>
#include <iostream>
#include <limits>
#include <set>

#include "keys.hpp"
#include "measure.hpp"
#include "offload/devices.hpp"
#include "report.hpp"

namespace offload::bench {
namespace {

int run(int argc, char** argv) {
  std::vector<double> sizes{1e3, 1e4, 1e5, 1e6, 1e7};
  std::vector<std::string> types = kTypes;
  std::vector<std::string> distributions = kDistributions;
  int runs = 5;
  std::uint64_t seed = 1;
  bool json = false;
  bool family = false;
  bool elementwise = false;

  CLI::App app(
      "Times Offload's sort, host array to host array, beside the link, a plain cudaMemcpy "
      "and Thrust sort, and vqsort. Every result is checked.");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--sizes", sizes, "Numbers of keys")
      ->check(CLI::Range(1.0, double{std::numeric_limits<std::int32_t>::max()}));
  app.add_option("--types", types, "Key types, by their Java names")
      ->transform(CLI::IsMember(kTypes, CLI::ignore_case));
  app.add_option("--distributions", distributions, "Key distributions")
      ->transform(CLI::IsMember(kDistributions, CLI::ignore_case));
  app.add_option("--runs", runs, "Timed runs for each median")->check(CLI::Range(1, 10000));
  app.add_option("--seed", seed, "Seed for the keys");
  app.add_flag("--family", family, "Time the other operations, on uniform keys, beside the link");
  app.add_flag("--elementwise", elementwise,
               "Time map, zip and reduce, beside the link and a loop on one core")
      ->excludes("--family");
  app.add_flag("--json", json, "Print JSON in place of tables");
  CLI11_PARSE(app, argc, argv);

  std::set<std::size_t> counts;
  for (const double size : sizes) counts.insert(static_cast<std::size_t>(size));

  const auto heading = [&] {
    return fmt::format("{}; milliseconds, median of {} (link: best)\n", devices().at(0).name, runs);
  };
  const auto print_rows = [&](const auto& measure) {
    decltype(measure({}, 0, runs, seed)) rows;
    for (const std::string& type : types) {
      for (const std::size_t count : counts) {
        std::ranges::move(measure(type, count, runs, seed), std::back_inserter(rows));
      }
    }
    std::cout << (json ? as_json(devices().at(0).name, rows) + '\n' : heading() + as_table(rows));
    return 0;
  };
  if (family) return print_rows(measure_family);
  if (elementwise) return print_rows(measure_expressions);

  Bench bench(runs, seed);
  std::vector<Series> all;
  for (const std::string& type : types) {
    for (const std::string& distribution : distributions) {
      all.push_back(bench.measure(type, distribution, {counts.begin(), counts.end()}));
      if (json) continue;
      if (all.size() == 1) std::cout << heading();
      std::cout << '\n' << as_table(all.back()) << std::flush;
    }
  }
  if (json) std::cout << as_json(devices().at(0).name, all) << '\n';
  return 0;
}

}  // namespace
}  // namespace offload::bench

int main(int argc, char** argv) {
  try {
    return offload::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "offload-bench: " << error.what() << '\n';
    return 1;
  }
}
