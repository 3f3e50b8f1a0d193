// Whether a GPU helps the program, or would.
#pragma once

#include "cli/profile/report.hpp"

namespace offload::cli::profiling {

/// Fills in the shares, the sites' outlooks and the gain, and orders the sites by their shares.
void add_outlook(Report& report);

}  // namespace offload::cli::profiling
