// What a kernel's figures mean, in words.
#pragma once

#include <optional>

#include "cli/profile/report.hpp"

namespace offload::cli::profiling {

/// Absent where a verdict would not help: there are no counters, the requests are too few, or the
/// kernel is not the user's to change.
std::optional<Verdict> judge_coalescing(const CallSite& site, const SiteKernel& kernel);

/// Empty unless a long kernel of the user's leaves most of the card idle.
std::string judge_thread_count(const CallSite& site, const SiteKernel& kernel);

}  // namespace offload::cli::profiling
