#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace offload::cli::profiling {

/// Throws std::system_error with the file's name.
std::unique_ptr<std::FILE, int (*)(std::FILE*)> open_output(const std::filesystem::path& file,
                                                            const char* mode);

/// Throws unless each output can be written, and would replace neither another one nor anything
/// that the run may read. Leaves each file as it was.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::string>& command, const std::filesystem::path& jar);

}  // namespace offload::cli::profiling
