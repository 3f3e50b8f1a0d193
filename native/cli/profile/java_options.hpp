#pragma once

#include <filesystem>
#include <string>

#include "cli/commands.hpp"

namespace offload::cli::profiling {

/// Every JVM reads this variable, so it also reaches those that a script or another JVM starts.
inline constexpr const char* kToolOptions = "JAVA_TOOL_OPTIONS";

/// The jar to add as the agent; empty if none is wanted. Throws if there is none.
std::filesystem::path agent_jar(const ProfileOptions& options);

/// The value of kToolOptions for the program. The user's own options come last, and so win.
std::string tool_options(const std::filesystem::path& folder, const std::filesystem::path& jar,
                         bool counters);

}  // namespace offload::cli::profiling
