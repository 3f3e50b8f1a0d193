// CSV, from flat JSON objects.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace offload::cli {

/// A field that a spreadsheet shows as text, and never takes for a formula.
std::string csv_text(std::string_view text);

/// A line with the row's keys.
std::string csv_header(const nlohmann::ordered_json& row);
/// A line with its values.
std::string csv_line(const nlohmann::ordered_json& row, std::string_view for_null = "");

}  // namespace offload::cli
