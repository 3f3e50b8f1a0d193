// A reading for other programs to read.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "monitor/monitor.hpp"

namespace offload::cli {

/// ISO 8601 in UTC, to the millisecond.
std::string timestamp_of(const monitor::Reading& reading);

nlohmann::ordered_json reading_json(const monitor::Reading& reading);

std::string reading_csv_header();
/// A line for each card.
std::string reading_csv(const monitor::Reading& reading);

}  // namespace offload::cli
