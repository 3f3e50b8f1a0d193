#include "cli/csv.hpp"

#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>
#include <vector>

#include "cli/console.hpp"
#include "cli/json_values.hpp"

namespace offload::cli {

std::string csv_text(std::string_view text) {
  std::string shown = printable(text);
  const std::size_t first = shown.find_first_not_of(' ');
  if (first != std::string::npos && shown.find_first_of("=+-@") == first) shown.insert(0, "'");
  std::ostringstream field;
  field << std::quoted(shown, '"', '"');
  return field.str();
}

std::string csv_header(const Json& row) {
  std::vector<std::string> titles;
  for (const auto& member : row.items()) titles.push_back(member.key());
  return fmt::format("{}\n", fmt::join(titles, ","));
}

std::string csv_line(const Json& row, std::string_view for_null) {
  std::vector<std::string> fields;
  for (const Json& value : row) {
    fields.push_back(value.is_null()     ? std::string(for_null)
                     : value.is_string() ? csv_text(value.get<std::string>())
                                         : json_text(value));
  }
  return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace offload::cli
