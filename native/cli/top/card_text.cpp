#include "cli/top/card_text.hpp"

#include <fmt/format.h>

#include "cli/table.hpp"

namespace offload::cli {
namespace {

template <class Number>
std::string figure(const std::optional<Number>& value, std::string_view unit = "") {
  return value ? fmt::format("{:.0f}{}", static_cast<double>(*value), unit) : kNotAvailable;
}

template <class Number>
std::string figures(const std::optional<Number>& first, const std::optional<Number>& second) {
  return first || second ? figure(first) + " / " + figure(second) : kNotAvailable;
}

std::optional<double> as_mib(std::optional<std::uint64_t> bytes) {
  return bytes ? std::optional(in_mib(*bytes)) : std::nullopt;
}

Table::Cell cell_of(const std::string& text) {
  return {text, text == kNotAvailable ? Tone::kFaint : Tone::kPlain};
}

}  // namespace

CardText::CardText(const monitor::Card& card)
    : index(std::to_string(card.index)),
      cuda_index(figure(card.cuda_index)),
      name(card.name.value_or(kNotAvailable)),
      load(figure(card.vitals.load_percent, "%")),
      temperature(figure(card.vitals.temperature_celsius, " C")),
      memory_mib(
          figures(as_mib(card.vitals.memory_used_bytes), as_mib(card.vitals.memory_total_bytes))),
      power_watts(figures(card.vitals.power_watts, card.vitals.power_limit_watts)),
      clocks_mhz(figures(card.vitals.core_mhz, card.vitals.memory_mhz)),
      traffic_mib(figures(as_mib(card.traffic.received), as_mib(card.traffic.sent))) {
  // It would take a line past 100 columns.
  constexpr std::string_view kMaker = "NVIDIA ";
  if (name.starts_with(kMaker)) name.erase(0, kMaker.size());
}

std::string cards_table(const monitor::Reading& reading, const Console& console) {
  using enum Table::Align;
  Table table({{"GPU", kRight},
               {"CUDA", kRight},
               {"Name"},
               {"Load", kRight},
               {"Memory MiB", kRight},
               {"Temp", kRight},
               {"Power W", kRight},
               {"Core/mem MHz", kRight},
               {"PCIe rx/tx MiB/s", kRight}});
  for (const monitor::Card& card : reading.cards) {
    const CardText text(card);
    table.add({cell_of(text.index), cell_of(text.cuda_index), cell_of(text.name),
               cell_of(text.load), cell_of(text.memory_mib), cell_of(text.temperature),
               cell_of(text.power_watts), cell_of(text.clocks_mhz), cell_of(text.traffic_mib)});
  }
  return table.text(console);
}

std::string processes_table(const monitor::Reading& reading, const Console& console) {
  using enum Table::Align;
  Table table({{"GPU", kRight},
               {"PID", kRight},
               {"Type"},
               {"Load", kRight},
               {"Memory MiB", kRight},
               {"Process"}});
  bool any = false;
  for (const monitor::Card& card : reading.cards) {
    const Table::Cell index{std::to_string(card.index)};
    const Table::Cell unknown = cell_of(kNotAvailable);
    if (!card.processes) table.add({index, unknown, unknown, unknown, unknown, unknown});
    any = any || !card.processes || !card.processes->empty();
    for (const auto& process : card.processes.value_or(std::vector<monitor::Process>())) {
      table.add({index, cell_of(std::to_string(process.pid)),
                 cell_of(process.type.value_or(kNotAvailable)),
                 cell_of(figure(process.load_percent, "%")),
                 cell_of(figure(as_mib(process.memory_bytes))),
                 cell_of(process.name.value_or(kNotAvailable))});
    }
  }
  return any ? '\n' + table.text(console) : "";
}

}  // namespace offload::cli
