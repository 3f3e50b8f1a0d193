#pragma once

#include <filesystem>
#include <functional>

#include "cli/profile/report.hpp"

namespace offload::cli::profiling {

/// Reads what the run's JVMs left in the folder, a line at a time, until `interrupted` says to
/// stop. The notes tell of whatever is missing or damaged.
Report read_report(Run run, const std::filesystem::path& folder,
                   const std::function<bool()>& interrupted);

}  // namespace offload::cli::profiling
