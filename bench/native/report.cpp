#include "report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace offload::bench {

std::string as_table(const Series& series) {
  std::string table =
      fmt::format("{}, {}\n{:>11} {:>9} {:>8} {:>8} {:>8} {:>8} {:>7} {:>9} {:>9}\n", series.type,
                  series.distribution, "keys", "offload", "upload", "sort", "download", "link",
                  "x link", "thrust", "vqsort");
  for (const Row& row : series.rows) {
    table += fmt::format(
        "{:>11} {:>9.3f} {:>8.3f} {:>8.3f} {:>8.3f} {:>8.3f} {:>7.2f} {:>9.3f} {:>9.3f}\n",
        row.count, row.offload_ms, row.phases.upload_ms, row.phases.sort_ms, row.phases.download_ms,
        row.link_ms, row.offload_ms / row.link_ms, row.thrust_ms, row.vqsort_ms);
  }
  const auto crossover = series.crossover();
  if (!crossover) return table + "vqsort is faster at the largest size\n";
  return table + fmt::format("the GPU beats vqsort from {} {} keys\n",
                             *crossover == series.rows.front().count ? "at most" : "about",
                             *crossover);
}

std::string as_json(const std::string& device, const std::vector<Series>& all) {
  using Json = nlohmann::ordered_json;
  Json json{{"device", device}, {"series", Json::array()}};
  for (const Series& series : all) {
    Json rows = Json::array();
    for (const Row& row : series.rows) {
      rows.push_back({{"n", row.count},
                      {"offload_ms", row.offload_ms},
                      {"upload_ms", row.phases.upload_ms},
                      {"sort_ms", row.phases.sort_ms},
                      {"download_ms", row.phases.download_ms},
                      {"link_ms", row.link_ms},
                      {"thrust_ms", row.thrust_ms},
                      {"vqsort_ms", row.vqsort_ms}});
    }
    const auto crossover = series.crossover();
    json["series"].push_back({{"type", series.type},
                              {"distribution", series.distribution},
                              {"crossover", crossover ? Json(*crossover) : Json()},
                              {"rows", rows}});
  }
  return json.dump(2);
}

}  // namespace offload::bench
