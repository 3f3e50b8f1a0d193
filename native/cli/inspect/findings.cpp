#include "cli/inspect/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/json_values.hpp"

namespace offload::cli {
namespace {

std::pair<const char*, Tone> look_of(Status status) {
  constexpr std::array kLooks{std::pair("ok", Tone::kGood), std::pair("note", Tone::kPlain),
                              std::pair("warning", Tone::kWarning), std::pair("failed", Tone::kBad),
                              std::pair("skipped", Tone::kFaint)};
  return kLooks.at(static_cast<std::size_t>(status));
}

}  // namespace

bool Findings::add(const char* check, Outcome outcome, std::optional<int> device) {
  const Status status = outcome.status;
  std::ranges::replace(outcome.detail, '\n', ' ');  // It may quote another program.
  if (format_ == Format::kText) {
    const auto [word, tone] = look_of(status);
    console_.write(fmt::format("{} {:15} {}\n", console_.paint(tone, fmt::format("{:8}", word)),
                               device ? fmt::format("{}, GPU {}", check, *device) : check,
                               printable(outcome.detail)));
  }
  findings_.push_back({check, device, std::move(outcome)});
  return status < Status::kFailed;
}

int Findings::finish() {
  const auto count = [&](Status status) {
    return std::ranges::count(findings_, status,
                              [](const Finding& one) { return one.outcome.status; });
  };
  const auto failed = count(Status::kFailed);
  if (format_ == Format::kJson) {
    Json checks = Json::array();
    for (const auto& [check, device, outcome] : findings_) {
      checks.push_back({{"check", check},
                        {"device", or_null(device)},
                        {"status", look_of(outcome.status).first},
                        {"detail", outcome.detail}});
    }
    console_.write_json({{"ok", failed == 0}, {"checks", checks}});
  } else if (failed == 0) {
    const auto warned = count(Status::kWarning);
    console_.write(warned == 0
                       ? "\nNo check failed.\n"
                       : fmt::format("\nNo check failed, but {} gave a warning.\n", warned));
  } else {
    console_.write(fmt::format("\n{} check{} failed. docs/troubleshooting.md has more on each.\n",
                               failed, failed == 1 ? "" : "s"));
  }
  return failed == 0 ? kExitOk : kExitFailed;
}

}  // namespace offload::cli
