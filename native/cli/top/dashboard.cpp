#include "cli/top/dashboard.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "cli/table.hpp"
#include "cli/text_width.hpp"
#include "cli/top/card_text.hpp"

namespace offload::cli {
namespace {

constexpr std::size_t kLongestHistory = 60;
constexpr std::size_t kLongestBar = 30;
constexpr std::size_t kLinesInABlock = 4;

Table::Cell bar_cell(std::optional<double> share, std::size_t width) {
  const auto filled =
      static_cast<std::size_t>(std::lround(share.value_or(0) * static_cast<double>(width)));
  if (!share) return {std::string(width, ' ')};
  return {fmt::format("{0:█<{1}}{0:░<{2}}", "", filled, width - filled), *share >= 0.9 ? Tone::kBad
                                                                         : *share >= 0.6
                                                                             ? Tone::kWarning
                                                                             : Tone::kGood};
}

Table::Cell history_cell(const std::deque<std::optional<double>>& shares, std::size_t width) {
  constexpr std::array kLevels{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (std::size_t at = shares.size() - std::min(shares.size(), width); at < shares.size(); ++at) {
    const std::optional<double> share = shares[at];
    text += share ? kLevels.at(static_cast<std::size_t>(std::lround(*share * 7))) : " ";
  }
  return {text};
}

/// What is left of `columns` after `taken`.
std::size_t room_after(std::size_t columns, std::size_t taken) {
  return columns - std::min(columns, taken);
}

std::string with_unit(const std::string& text, const char* unit) {
  return text == kNotAvailable ? text : text + ' ' + unit;
}

}  // namespace

void Dashboard::add(const monitor::Reading& reading) {
  latest_ = reading;
  const auto extend = [](Shares& shares, const auto& part, const auto& whole) {
    shares.emplace_back();
    if (part && whole > 0U) {
      shares.back() = std::min(1.0, static_cast<double>(*part) / static_cast<double>(*whole));
    }
    if (shares.size() > kLongestHistory) shares.pop_front();
  };
  for (const monitor::Card& card : reading.cards) {
    History& history = histories_[card.index];
    extend(history.load, card.vitals.load_percent, std::optional(100U));
    extend(history.memory, card.vitals.memory_used_bytes, card.vitals.memory_total_bytes);
  }
}

std::string Dashboard::card_blocks(const Console& console, std::size_t columns) const {
  constexpr std::size_t kFigureWidth = std::size("141000 / 143771 MiB") - 1;
  const std::size_t room = room_after(columns, std::size("  Memory      ") - 1 + kFigureWidth);
  const std::size_t bar = std::min(kLongestBar, room / 2);
  std::string blocks;
  for (const monitor::Card& card : latest_.cards) {
    const CardText text(card);
    blocks +=
        console.paint(Tone::kStrong, fmt::format("GPU {}  {}", text.index, printable(text.name)));
    if (card.cuda_index) blocks += fmt::format("  CUDA {}", text.cuda_index);
    blocks += fmt::format("  Temp {}\n", text.temperature);
    Table gauges({{}, {}, {}, {}});
    const auto add_gauge = [&](const char* label, const Shares& shares, const std::string& value) {
      gauges.add({{label},
                  {fmt::format("{:>{}}", value, kFigureWidth)},
                  bar_cell(shares.back(), bar),
                  history_cell(shares, room - bar)});
    };
    add_gauge("Load", histories_.at(card.index).load, text.load);
    add_gauge("Memory", histories_.at(card.index).memory, with_unit(text.memory_mib, "MiB"));
    blocks += gauges.text(console, "  ");
    blocks +=
        fmt::format("  Power {}  Clocks {}  PCIe rx/tx {}\n", with_unit(text.power_watts, "W"),
                    with_unit(text.clocks_mhz, "MHz"), with_unit(text.traffic_mib, "MiB/s"));
  }
  return blocks;
}

std::string Dashboard::card_lines(const Console& console, std::size_t columns) const {
  using enum Table::Align;
  // Fixed widths keep the columns still as the figures change.
  constexpr std::size_t kNameWidth = 16;
  constexpr std::size_t kWidthOfFigures = 3 + kNameWidth + 4 + 15 + 4 + 9 + 14;  // With the gaps.
  const std::size_t room = room_after(columns, kWidthOfFigures);
  const std::size_t bar = std::min(kLongestBar, room / 2);
  Table table({{"GPU", kRight},
               {"Name"},
               {"Load", kRight},
               {"     Memory MiB", kRight},
               {"Temp", kRight},
               {"  Power W", kRight},
               {},
               {}});
  for (const monitor::Card& card : latest_.cards) {
    const CardText text(card);
    const Shares& loads = histories_.at(card.index).load;
    table.add({{text.index},
               {clipped(printable(text.name), kNameWidth)},
               {text.load},
               {text.memory_mib},
               {text.temperature},
               {text.power_watts},
               bar_cell(loads.back(), bar),
               history_cell(loads, room - bar)});
  }
  return table.text(console);
}

std::vector<std::string> Dashboard::lines(const Console& console, ScreenSize size) const {
  const std::size_t columns = room_after(size.columns, 1);
  const auto time = fmt::localtime(std::chrono::system_clock::to_time_t(latest_.time));
  std::string text =
      console.paint(Tone::kFaint, fmt::format("offload top  {:%T}  Ctrl-C quits", time));
  // The title, and a line to say that the rest is cut.
  const bool roomy = latest_.cards.size() * kLinesInABlock + 2 <= size.rows;
  text += '\n' + (roomy ? card_blocks(console, columns) : card_lines(console, columns));
  text += processes_table(latest_, console);
  for (const std::string& note : latest_.notes) {
    text += '\n';
    // Wrapped, as the cure comes last.
    for (const std::string& line : wrapped(printable(note), columns)) text += line + '\n';
  }

  std::vector<std::string> all;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) all.push_back(line);
  if (all.size() > size.rows) {
    const std::size_t cut = all.size() - size.rows + 1;
    all.resize(size.rows);
    all.back() = console.paint(Tone::kFaint, fmt::format("and {} more lines", cut));
  }
  for (std::string& line : all) line = clipped(line, columns);
  return all;
}

}  // namespace offload::cli
