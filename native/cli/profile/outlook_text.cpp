#include "cli/profile/outlook_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/profile/figures.hpp"

namespace offload::cli::profiling {
namespace {

/// A smaller gain is lost among the differences between runs.
constexpr double kLeastGain = 1.05;

constexpr std::array<std::string_view, 8> kOutlookCodes{
    "gpu", "would-run", "in-part", "may-trap", "too-short", "jvm-faster", "blocked", "off"};

bool has_site(const Report& report, Outlook::Kind kind) {
  return std::ranges::any_of(report.sites,
                             [&](const CallSite& site) { return site.outlook.kind == kind; });
}

std::string gain_text(const Report& report) {
  const Gain& gain = report.gain;
  if (report.sites.empty())
    return "Not as it is: Offload saw no parallel stream and no large sort.";
  std::string text = fmt::format("Parallel streams and large sorts took {} of the run. ",
                                 percent_text(gain.share_in_calls));
  const bool used_gpu = has_site(report, Outlook::Kind::kGpu);
  if (gain.at_most >= kLeastGain) {
    text += fmt::format(
        "If those that a GPU can take needed no time at all, the run would be {:.1f} times as "
        "fast: that is the most {}to gain.",
        gain.at_most, used_gpu ? "that is left " : "");
    if (has_site(report, Outlook::Kind::kInPart))
      text +=
          " Sites that run there only in part will gain far less, if the JDK's part is the slow "
          "one.";
  } else if (has_site(report, Outlook::Kind::kOff)) {
    text += "What a GPU would gain is not known, since some sites could not be judged.";
  } else {
    text += used_gpu ? "Little is left to gain." : "As it is, the run gains nothing from a GPU.";
  }
  if (gain.if_mended >= kLeastGain * gain.at_most)
    text += fmt::format(" With the blocked sites mended, it could be up to {:.1f} times as fast.",
                        gain.if_mended);
  if (gain.at_most < kLeastGain && has_site(report, Outlook::Kind::kTooShort))
    text += " If this was a trial with little data, profile a real run.";
  return text;
}

}  // namespace

std::string_view code_of(Outlook::Kind kind) {
  return kOutlookCodes.at(static_cast<std::size_t>(kind));
}

Tone tone_of(Outlook::Kind kind) {
  if (kind <= Outlook::Kind::kWouldRun) return Tone::kGood;
  if (kind <= Outlook::Kind::kMayTrap) return Tone::kWarning;
  return kind == Outlook::Kind::kBlocked ? Tone::kBad : Tone::kPlain;
}

Section gain_section(const Report& report) {
  Section section{"Will a GPU help?", {Paragraph{gain_text(report)}}};
  if (report.elsewhere.empty()) return section;
  section.parts.emplace_back(
      Paragraph{report.gain.share_in_calls < 0.5 ? "Most of the time lies elsewhere:"
                                                 : "Outside those calls:",
                report.gain.share_in_calls < 0.5 ? Tone::kWarning : Tone::kPlain});
  for (const Elsewhere& place : report.elsewhere) {
    section.parts.emplace_back(Paragraph{
        place.method.empty()
            ? fmt::format("- {}: the JDK's own code.", percent_text(place.share))
            : fmt::format("- {}: {}, {}.", percent_text(place.share), place.method, place.advice)});
  }
  return section;
}

}  // namespace offload::cli::profiling
