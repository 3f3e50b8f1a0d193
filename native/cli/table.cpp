#include "cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/text_width.hpp"

namespace offload::cli {

void Table::add(std::vector<Cell> row) {
  for (Cell& cell : row) cell.text = printable(cell.text);
  rows_.push_back(std::move(row));
}

std::string Table::text(const Console& console, std::string_view indent) const {
  std::vector<std::vector<Cell>> lines;
  if (std::ranges::any_of(columns_, [](const Column& column) { return !column.title.empty(); })) {
    lines.emplace_back();
    for (const Column& column : columns_) lines[0].push_back({column.title, Tone::kStrong});
  }
  lines.insert(lines.end(), rows_.begin(), rows_.end());

  std::vector<std::size_t> widths(columns_.size());
  for (const auto& line : lines) {
    for (std::size_t at = 0; at < widths.size(); ++at) {
      widths[at] = std::max(widths[at], width_of(line.at(at).text));
    }
  }
  std::string text;
  for (const auto& line : lines) {
    text += indent;
    for (std::size_t at = 0; at < widths.size(); ++at) {
      const std::string padding(widths[at] - width_of(line[at].text), ' ');
      const std::string cell = console.paint(line[at].tone, line[at].text);
      text += columns_[at].align == Align::kRight ? padding + cell : cell + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string bytes_text(double bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, kUnits.at(unit));
}

}  // namespace offload::cli
