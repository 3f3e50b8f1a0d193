// What the operating system knows of a path.
#pragma once

#include <filesystem>

namespace offload::cli::profiling {

/// The file of the running `offload` command, with links resolved.
std::filesystem::path own_file();

/// Whether standard output or standard error already goes to this file.
bool is_standard_stream(const std::filesystem::path& file);

bool is_standard_input(const std::filesystem::path& file);

/// Whether a JVM that is started from here can open the path. In the C locale it knows only ASCII.
bool jvm_can_name(const std::filesystem::path& path);

}  // namespace offload::cli::profiling
