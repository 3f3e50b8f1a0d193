#pragma once

#include <filesystem>
#include <optional>

namespace offload::os {

/// The file itself, or the folder above it, by which a user other than this one and root could
/// change what the path leads to. Absent if there is none.
std::optional<std::filesystem::path> open_to_other_users(const std::filesystem::path& file);

}  // namespace offload::os
