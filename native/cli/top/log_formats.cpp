#include "cli/top/log_formats.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/table.hpp"

namespace offload::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  if (!value) return nullptr;
  if constexpr (std::is_floating_point_v<Value>) return std::round(*value * 1000) / 1000;
  return *value;
}

Json processes_json(const monitor::Card& card) {
  if (!card.processes) return nullptr;
  Json list = Json::array();
  for (const monitor::Process& process : *card.processes) {
    list.push_back({{"pid", process.pid},
                    {"name", or_null(process.name)},
                    {"type", or_null(process.type)},
                    {"load_percent", or_null(process.load_percent)},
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
          {"load_percent", or_null(vitals.load_percent)},
          {"memory_used_bytes", or_null(vitals.memory_used_bytes)},
          {"memory_total_bytes", or_null(vitals.memory_total_bytes)},
          {"temperature_celsius", or_null(vitals.temperature_celsius)},
          {"power_watts", or_null(vitals.power_watts)},
          {"power_limit_watts", or_null(vitals.power_limit_watts)},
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

std::string csv_field(const Json& value) {
  if (!value.is_array()) return value.is_string() ? csv_text(bare_text(value)) : bare_text(value);
  std::vector<std::string> processes;
  for (const Json& process : value) {
    processes.push_back(fmt::format("{} {} {}", bare_text(process["pid"]),
                                    bare_text(process["memory_bytes"]),
                                    bare_text(process["name"])));
    // A name must not pass for a further process, or for a further field where ';' parts those.
    std::ranges::replace(processes.back(), '|', '?');
    std::ranges::replace(processes.back(), ';', '?');
  }
  return csv_text(fmt::to_string(fmt::join(processes, "|")));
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

std::string reading_csv_header() {
  const Json fields = card_json({});
  std::string line = "time";
  for (const auto& field : fields.items()) line += ',' + field.key();
  return line + '\n';
}

std::string reading_csv(const monitor::Reading& reading) {
  std::string lines;
  for (const monitor::Card& card : reading.cards) {
    lines += timestamp_of(reading);
    for (const Json& value : card_json(card)) lines += ',' + csv_field(value);
    lines += '\n';
  }
  return lines;
}

}  // namespace offload::cli
