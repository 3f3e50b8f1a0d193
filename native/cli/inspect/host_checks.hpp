// The checks of `doctor` that need no GPU.
#pragma once

#include <optional>

#include "cli/inspect/findings.hpp"

namespace offload::cli {

/// Finds the JVM that the user would run, unless `jvm` is set already.
Outcome check_jdk(std::optional<Jvm>& jvm);
Outcome check_temp_folder(const Jvm& jvm);
Outcome check_cache_folder(const Jvm& jvm);
Outcome check_page_watch(const Jvm& jvm);
Outcome check_settings(const Jvm& jvm);

}  // namespace offload::cli
