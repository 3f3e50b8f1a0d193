#include "device/assembler_report.hpp"

#include <span>
#include <sstream>

namespace offload {
namespace {

constexpr std::string_view kReportMark{"\0ptxas reports:\n", 16};

}  // namespace

void append_report(Image& image, std::string_view report) {
  for (const std::string_view text : {kReportMark, report}) {
    const auto bytes = std::as_bytes(std::span(text));
    image.insert(image.end(), bytes.begin(), bytes.end());
  }
}

std::string report_in(const Image& image) {
  const std::string_view text(reinterpret_cast<const char*>(image.data()), image.size());
  const std::size_t mark = text.rfind(kReportMark);
  return std::string(mark == std::string_view::npos ? "" : text.substr(mark + kReportMark.size()));
}

// Each kernel is announced as an entry function. It and then the functions that it calls each have:
//   ptxas info    : Function properties for NAME
//   ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
std::optional<int> spill_bytes_in(const std::string& report, std::string_view kernel) {
  constexpr std::string_view kEntry = "Compiling entry function '";
  constexpr std::string_view kBeforeStores = "stack frame, ";
  std::optional<int> bytes;
  bool inside = false;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t entry = line.find(kEntry); entry != std::string::npos) {
      inside = line.substr(entry + kEntry.size()).starts_with(std::string(kernel) + "'");
    } else if (const std::size_t at = line.find(kBeforeStores); inside && at != std::string::npos) {
      bytes = bytes.value_or(0) + std::stoi(line.substr(at + kBeforeStores.size()));
    }
  }
  return bytes;
}

}  // namespace offload
