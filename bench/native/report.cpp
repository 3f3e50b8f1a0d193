#include "report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace offload::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string time_headings() {
  return fmt::format("{:>11} {:>9} {:>8} {:>8} {:>8} {:>8} {:>7}", "keys", "offload", "upload",
                     "sort", "download", "link", "x link");
}

template <class AnyRow>
std::string time_columns(const AnyRow& row) {
  return fmt::format("{:>11} {:>9.3f} {:>8.3f} {:>8.3f} {:>8.3f} {:>8.3f} {:>7.2f}", row.count,
                     row.offload_ms, row.phases.upload_ms, row.phases.sort_ms,
                     row.phases.download_ms, row.link_ms, row.offload_ms / row.link_ms);
}

template <class AnyRow>
Json times_of(const AnyRow& row) {
  return {{"n", row.count},
          {"offload_ms", row.offload_ms},
          {"upload_ms", row.phases.upload_ms},
          {"sort_ms", row.phases.sort_ms},
          {"download_ms", row.phases.download_ms},
          {"link_ms", row.link_ms}};
}

}  // namespace

std::string as_table(const Series& series) {
  std::string table = fmt::format("{}, {}\n{} {:>9} {:>9}\n", series.type, series.distribution,
                                  time_headings(), "thrust", "vqsort");
  for (const Row& row : series.rows) {
    table += fmt::format("{} {:>9.3f} {:>9.3f}\n", time_columns(row), row.thrust_ms, row.vqsort_ms);
  }
  const auto crossover = series.crossover();
  if (!crossover) return table + "vqsort is faster at the largest size\n";
  return table + fmt::format("the GPU beats vqsort from {} {} keys\n",
                             *crossover == series.rows.front().count ? "at most" : "about",
                             *crossover);
}

std::string as_json(const std::string& device, const std::vector<Series>& all) {
  Json json{{"device", device}, {"series", Json::array()}};
  for (const Series& series : all) {
    Json rows = Json::array();
    for (const Row& row : series.rows) {
      rows.push_back(times_of(row));
      rows.back()["thrust_ms"] = row.thrust_ms;
      rows.back()["vqsort_ms"] = row.vqsort_ms;
    }
    const auto crossover = series.crossover();
    json["series"].push_back({{"type", series.type},
                              {"distribution", series.distribution},
                              {"crossover", crossover ? Json(*crossover) : Json()},
                              {"rows", rows}});
  }
  return json.dump(2);
}

std::string as_table(const std::vector<FamilyRow>& rows) {
  std::string table = fmt::format("{:<11}{:<7}{}\n", "operation", "type", time_headings());
  for (const FamilyRow& row : rows) {
    table += fmt::format("{:<11}{:<7}{}\n", row.operation, row.type, time_columns(row));
  }
  return table;
}

std::string as_json(const std::string& device, const std::vector<FamilyRow>& rows) {
  Json json{{"device", device}, {"rows", Json::array()}};
  for (const FamilyRow& row : rows) {
    json["rows"].push_back({{"operation", row.operation}, {"type", row.type}});
    json["rows"].back().update(times_of(row));
  }
  return json.dump(2);
}

std::string as_table(const std::vector<ExpressionRow>& rows) {
  std::string table =
      fmt::format("{:<10}{:<30}{:<7}{:>11} {:>9} {:>8} {:>7} {:>9}\n", "operation", "expression",
                  "type", "elements", "offload", "link", "x link", "cpu loop");
  for (const ExpressionRow& row : rows) {
    table += fmt::format("{:<10}{:<30}{:<7}{:>11} {:>9.3f} {:>8.3f} {:>7.2f} {:>9.3f}\n",
                         row.operation, row.expression, row.type, row.count, row.offload_ms,
                         row.link_ms, row.offload_ms / row.link_ms, row.loop_ms);
  }
  return table;
}

std::string as_json(const std::string& device, const std::vector<ExpressionRow>& rows) {
  Json json{{"device", device}, {"rows", Json::array()}};
  for (const ExpressionRow& row : rows) {
    json["rows"].push_back({{"operation", row.operation},
                            {"expression", row.expression},
                            {"type", row.type},
                            {"n", row.count},
                            {"offload_ms", row.offload_ms},
                            {"link_ms", row.link_ms},
                            {"loop_ms", row.loop_ms}});
  }
  return json.dump(2);
}

}  // namespace offload::bench
