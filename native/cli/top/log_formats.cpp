#include "cli/top/log_formats.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "cli/csv.hpp"
#include "cli/json_values.hpp"
#include "cli/table.hpp"

namespace offload::cli {
namespace {

constexpr int kPlaces = 3;

Json processes_json(const monitor::Card& card) {
  if (!card.processes) return nullptr;
  Json list = Json::array();
  for (const monitor::Process& process : *card.processes) {
    list.push_back({{"pid", process.pid},
                    {"name", or_null(process.name)},
                    {"type", or_null(process.type)},
                    {"load_percent", rounded(process.load_percent, kPlaces)},
                    {"memory_bytes", or_null(process.memory_bytes)}});
  }
  return list;
}

/// Its keys are CSV's columns too.
Json card_json(const monitor::Card& card) {
  const monitor::Vitals& vitals = card.vitals;
  return {{"index", card.index},
          {"cuda_index", or_null(card.cuda_index)},
          {"vendor", card.vendor},
          {"name", or_null(card.name)},
          {"uuid", or_null(card.uuid)},
          {"pci_address", or_null(card.pci_address)},
          {"load_percent", rounded(vitals.load_percent, kPlaces)},
          {"memory_used_bytes", or_null(vitals.memory_used_bytes)},
          {"memory_total_bytes", or_null(vitals.memory_total_bytes)},
          {"temperature_celsius", rounded(vitals.temperature_celsius, kPlaces)},
          {"power_watts", rounded(vitals.power_watts, kPlaces)},
          {"power_limit_watts", rounded(vitals.power_limit_watts, kPlaces)},
          {"core_mhz", or_null(vitals.core_mhz)},
          {"memory_mhz", or_null(vitals.memory_mhz)},
          {"pcie_rx_bytes_per_second", or_null(card.traffic.received)},
          {"pcie_tx_bytes_per_second", or_null(card.traffic.sent)},
          {"processes", processes_json(card)}};
}

std::string bare_text(const Json& value) {
  if (value.is_null()) return kNotAvailable;
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string processes_field(const Json& list) {
  std::vector<std::string> processes;
  for (const Json& process : list) {
    processes.push_back(fmt::format("{} {} {}", bare_text(process["pid"]),
                                    bare_text(process["memory_bytes"]),
                                    bare_text(process["name"])));
    // A name must not pass for a further process, or for a further field where ';' parts those.
    std::ranges::replace(processes.back(), '|', '?');
    std::ranges::replace(processes.back(), ';', '?');
  }
  return fmt::to_string(fmt::join(processes, "|"));
}

}  // namespace

std::string timestamp_of(const monitor::Reading& reading) {
  const auto second = std::chrono::floor<std::chrono::seconds>(reading.time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     (reading.time - second) / std::chrono::milliseconds(1));
}

Json reading_json(const monitor::Reading& reading) {
  Json cards = Json::array();
  for (const monitor::Card& card : reading.cards) cards.push_back(card_json(card));
  return {{"time", timestamp_of(reading)}, {"gpus", cards}, {"notes", reading.notes}};
}

std::string reading_csv_header() { return "time," + csv_header(card_json({})); }

std::string reading_csv(const monitor::Reading& reading) {
  std::string lines;
  for (const monitor::Card& card : reading.cards) {
    Json row = card_json(card);
    if (card.processes) row["processes"] = processes_field(row["processes"]);
    lines += timestamp_of(reading) + ',' + csv_line(row, kNotAvailable);
  }
  return lines;
}

}  // namespace offload::cli
