#pragma once

#include "cli/profile/report.hpp"

namespace offload::cli::profiling {

/// Adds the notes that tell the user what to try next.
void add_advice(Report& report);

}  // namespace offload::cli::profiling
