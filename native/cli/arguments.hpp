#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "cli/commands.hpp"

namespace offload::cli {

using Request = std::variant<DevicesOptions, DoctorOptions, TopOptions, ProfileOptions>;

/// Reads the words after the program's name, and returns what `run` makes of them. Help, a wrong
/// word and whatever `run` throws end in a message and an exit code.
int run_command_line(const std::string& program, std::vector<std::string> words, Console& console,
                     const std::function<int(const Request&)>& run);

}  // namespace offload::cli
