#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "cli/commands.hpp"

namespace offload::cli {

using Request = std::variant<DevicesOptions, DoctorOptions, TopOptions, ProfileOptions>;

/// How the user came in. The jar has only devices and doctor.
enum class Entry : std::uint8_t { kCommand, kJar };

/// Reads the words after the program's name, and returns what `run` makes of them. Help, a wrong
/// word and whatever `run` throws end in a message and an exit code.
int run_command_line(Entry entry, std::vector<std::string> words, Console& console,
                     const std::function<int(const Request&)>& run);

}  // namespace offload::cli
