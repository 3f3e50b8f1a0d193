// Fits valid UTF-8 to a terminal's columns, of which a wide letter takes two.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offload::cli {

std::size_t width_of(std::string_view text);

/// Breaks it between words. Lines after the first start with `indent`.
std::vector<std::string> wrapped(const std::string& text, std::size_t columns,
                                 std::string_view indent = "");

/// Keeps all of its colour codes. If it is too long, an ellipsis takes the last place.
std::string clipped(std::string_view line, std::size_t columns);

}  // namespace offload::cli
