#include "cli/profile/document.hpp"
#include "cli/profile/forms.hpp"
#include "cli/text_width.hpp"

namespace offload::cli::profiling {
namespace {

constexpr std::size_t kLineWidth = 110;
constexpr std::size_t kMostSitesInText = 50;
constexpr std::string_view kIndent = "  ";

/// Lines after the first are indented further, so that paragraphs need no gap between them.
std::string part_text(const Paragraph& paragraph, const Console& console) {
  std::string text;
  for (const std::string& line :
       wrapped(printable(paragraph.text), kLineWidth - kIndent.size(), kIndent)) {
    text += console.paint(paragraph.tone, std::string(kIndent) + line) + '\n';
  }
  return text;
}

std::string part_text(const Sheet& sheet, const Console& console) {
  Table table(sheet.columns);
  for (const auto& row : sheet.rows) table.add(row);
  return table.text(console, kIndent);
}

}  // namespace

void write_text(const Report& report, Console& console) {
  std::string text;
  for (const Section& section : document_of(report, kMostSitesInText)) {
    // The first gap sets the report apart from what the program wrote.
    text += '\n' + console.paint(Tone::kStrong, printable(section.title)) + '\n';
    for (std::size_t at = 0; at < section.parts.size(); ++at) {
      if (at > 0 && (std::holds_alternative<Sheet>(section.parts[at]) ||
                     std::holds_alternative<Sheet>(section.parts[at - 1]))) {
        text += '\n';
      }
      text +=
          std::visit([&](const auto& part) { return part_text(part, console); }, section.parts[at]);
    }
  }
  console.write(text);
}

}  // namespace offload::cli::profiling
