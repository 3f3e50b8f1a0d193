// The report in words and tables, which the terminal and the page each set in their own way.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/profile/report.hpp"
#include "cli/table.hpp"

namespace offload::cli::profiling {

struct Paragraph {
  std::string text;
  Tone tone = Tone::kPlain;
};

struct Sheet {
  std::vector<Table::Column> columns{};
  std::vector<std::vector<Table::Cell>> rows{};
  /// If each row stands for a site: their ids.
  std::vector<std::size_t> sites{};
};

using Part = std::variant<Paragraph, Sheet>;

struct Section {
  std::string title;
  std::vector<Part> parts{};
  /// The id of the site that it is about.
  std::optional<std::size_t> site{};
};

/// The first section says what was run. Only the first `most_sites` sites are shown.
std::vector<Section> document_of(const Report& report, std::size_t most_sites);

/// Such as "GPU 0: NVIDIA H100".
std::string device_text(const profile::DeviceRecord& device);
/// Such as "16x16".
std::string size_text(const std::array<std::int64_t, 3>& size);

}  // namespace offload::cli::profiling
