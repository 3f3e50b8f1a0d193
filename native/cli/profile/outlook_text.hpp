#pragma once

#include "cli/profile/document.hpp"

namespace offload::cli::profiling {

/// Such as "would-run".
std::string_view code_of(Outlook::Kind kind);
Tone tone_of(Outlook::Kind kind);

/// The most that the program could gain, and where the rest of its time lies.
Section gain_section(const Report& report);

}  // namespace offload::cli::profiling
