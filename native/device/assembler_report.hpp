// Only ptxas knows what it spilled, so its report rides behind the cubin, where the driver does not
// look and the kernel cache keeps it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "device/module.hpp"

namespace offload {

void append_report(Image& image, std::string_view report);
/// Empty if the image has none.
std::string report_in(const Image& image);

/// The bytes of spill stores in a kernel, and in the functions that were not inlined.
std::optional<int> spill_bytes_in(const std::string& report, std::string_view kernel);

}  // namespace offload
