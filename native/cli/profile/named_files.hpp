#pragma once

#include <set>
#include <string>
#include <vector>

namespace offload::cli::profiling {

/// Whatever may be a path in the command, in the variables that a JVM reads, and in the files of
/// options that those name. Any program's syntax may occur, so most of them name no file.
std::set<std::string> named_files(const std::vector<std::string>& command);

}  // namespace offload::cli::profiling
