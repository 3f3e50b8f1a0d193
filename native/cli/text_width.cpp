#include "cli/text_width.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

namespace offload::cli {

std::size_t width_of(std::string_view text) {
  // {fmt} reckons it when it pads.
  const std::size_t ample = 2 * text.size() + 1;
  return ample - (fmt::formatted_size("{:{}}", text, ample) - text.size());
}

std::vector<std::string> wrapped(const std::string& text, std::size_t columns,
                                 std::string_view indent) {
  std::vector<std::string> lines;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (lines.empty()) {
      lines.emplace_back();
    } else if (width_of(lines.back()) + 1 + width_of(word) > columns) {
      lines.emplace_back(indent);
    } else {
      lines.back() += ' ';
    }
    lines.back() += word;
  }
  return lines;
}

std::string clipped(std::string_view line, std::size_t columns) {
  std::string kept;
  bool in_code = false;
  std::size_t seen = 0;
  for (std::string_view rest = line; !rest.empty();) {
    const int bytes = std::max(1, std::countl_one(static_cast<unsigned char>(rest[0])));
    const std::string_view letter = rest.substr(0, static_cast<std::size_t>(bytes));
    rest.remove_prefix(letter.size());
    in_code = in_code || letter == "\x1b";
    if (!in_code) seen += width_of(letter);
    if (in_code || seen < columns) kept += letter;
    in_code = in_code && letter != "m";
  }
  if (seen <= columns) return std::string(line);
  return columns == 0 ? kept : kept + "…";
}

}  // namespace offload::cli
