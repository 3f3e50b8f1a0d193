#include "cli/profile/outlook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "cli/profile/figures.hpp"
#include "cli/profile/ordering.hpp"
#include "plan/tuning.hpp"

namespace offload::cli::profiling {
namespace {

using Kind = Outlook::Kind;

constexpr std::size_t kMostElsewhere = 5;
constexpr double kLeastShareElsewhere = 0.02;
/// An appraisal that covers less of a site's time is not worth a sentence.
constexpr double kLeastShareOfSite = 0.1;

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kAdviceByRunner{
    {{"executor",
      "in an ExecutorService, whose tasks Offload does not see; write the loop over the tasks' "
      "elements as one parallel stream"},
     {"fork-join",
      "in tasks of a ForkJoinPool, which Offload does not see; write the loop over the tasks' "
      "elements as one parallel stream"},
     {"threads",
      "on the program's own threads; if they share one loop, write that as a parallel stream"},
     {"sequential-stream",
      "in a sequential stream; if its elements are independent, add parallel()"},
     {"unhooked",
      "in a stream that is read through an iterator, or in parallelPrefix, which Offload does not "
      "see; end a parallel stream in toArray or toList, or call GpuArrays.prefixSum"},
     {"one-thread",
      "on the main thread; if it has a loop with independent iterations, write that as a parallel "
      "stream"}}};

/// The reason that took most of the site's time on the JVM, among some.
const SiteReason* longest_of(const CallSite& site, std::initializer_list<std::string_view> codes) {
  const auto found = std::ranges::find_if(site.reasons, [&](const SiteReason& reason) {
    return !reason.on_gpu && std::ranges::find(codes, reason.reason) != codes.end();
  });
  return found == site.reasons.end() ? nullptr : &*found;
}

/// The same, if that is most of the site's time.
const SiteReason* mostly(const CallSite& site, std::initializer_list<std::string_view> codes) {
  const SiteReason* reason = longest_of(site, codes);
  return reason != nullptr && 2 * reason->ms >= site.ms ? reason : nullptr;
}

std::string with_remarks(std::string text, const SiteAppraisal& found) {
  if (!found.left_to_jdk.empty())
    text += fmt::format(" The JDK keeps the stream {}.", found.left_to_jdk);
  if (!found.caveat.empty())
    text += fmt::format(" Its kernel traps if any element reaches {}.", found.caveat);
  if (!found.remark.empty()) text += fmt::format(" Note: {}.", found.remark);
  return text;
}

Outlook blocked_by(const std::string& obstacle) {
  return {Kind::kBlocked, fmt::format("Cannot run on a GPU: {}.", obstacle)};
}

Outlook too_short(const std::string& why, const SiteAppraisal& found) {
  return {Kind::kTooShort,
          with_remarks(fmt::format("Suits a GPU, but would need more data: {}.", why), found)};
}

/// What holds for all of a run's sites.
struct Circumstances {
  bool has_used_gpu;
  bool repays_start;
};

Outlook outlook_by(const SiteAppraisal& found, const CallSite& site, Circumstances run) {
  if (!found.why_unknown.empty())
    return {Kind::kOff, fmt::format("Its code could not be looked at: {}.", found.why_unknown)};
  if (!found.obstacle.empty()) return blocked_by(found.obstacle);
  const double each_ms = found.ms / static_cast<double>(found.calls);
  const bool is_heavy = each_ms >= in_ms(tuning::kWorthTranslating);
  if (site.max_elements < tuning::kFewestRows && is_heavy) {
    return blocked_by(fmt::format(
        "it has at most {}, and a GPU needs thousands of threads; give each element of the data an "
        "index of its own, in place of one for each chunk",
        count_of(site.max_elements, "element")));
  }
  if (std::cmp_less(site.max_elements, tuning::kSmallestCandidate) && !is_heavy)
    return too_short("it has at most " + count_of(site.max_elements, "element"), found);
  if (each_ms < in_ms(tuning::kQuickCall))
    return too_short("the JVM needs only " + time_text(each_ms) + " for a call", found);
  if (found.ms < in_ms(tuning::kWorthCompiling) || !run.repays_start)
    return too_short(time_text(found.ms) + " in all does not repay getting a GPU ready", found);
  // With no GPU, only a site's briefest calls get such a reason.
  const auto& losses = run.has_used_gpu ? longest_of : mostly;
  if (const SiteReason* lost = losses(site, {"cpu-faster", "presorted", "below-threshold"}))
    return {Kind::kJvmFaster, with_remarks("Stays on the JVM: " + lost->detail + '.', found)};
  if (found.link_ms >= found.ms) {
    return {Kind::kJvmFaster,
            fmt::format("Stays on the JVM, which is done before the data could cross the link in "
                        "{}. Do more with it in each call.",
                        time_text(found.link_ms))};
  }
  const Kind kind = !found.caveat.empty()        ? Kind::kMayTrap
                    : !found.left_to_jdk.empty() ? Kind::kInPart
                                                 : Kind::kWouldRun;
  std::string text =
      found.left_to_jdk.empty() ? "Would run on a GPU." : "Would run on a GPU in part.";
  if (2 * found.link_ms > each_ms) {
    text += fmt::format(
        " A call takes {}, and its data {} on the link, so it gains {}.", time_text(each_ms),
        time_text(found.link_ms),
        found.calls > 1 ? "much only if that stays on the card between calls" : "little");
  }
  if (found.threads > 0 && std::cmp_less(found.threads, tuning::kSmallestCandidate)) {
    text += fmt::format(" Only {} could share its work, so it may lose there.",
                        count_of(found.threads, "thread"));
  }
  return {kind, with_remarks(text, found)};
}

Outlook outlook_of(const CallSite& site, Circumstances run) {
  const std::initializer_list<std::string_view> setbacks{"untranslatable", "trap", "too-large",
                                                         "mismatch"};
  const SiteReason* setback = mostly(site, setbacks);
  if (const SiteReason* lost = site.calls(true) > 0 ? mostly(site, {"cpu-faster"}) : nullptr)
    return {Kind::kJvmFaster,
            "Has tried the GPU, but mostly stays on the JVM: " + lost->detail + '.'};
  if (site.calls(true) > 0 || longest_of(site, {"verified"}) != nullptr || site.op.empty()) {
    return {Kind::kGpu,
            setback == nullptr
                ? "Runs on the GPU."
                : fmt::format("Runs on the GPU, but most of its time went to the JVM: {}.",
                              setback->detail)};
  }
  const bool has_obstacle = !site.appraisals.empty() && !site.appraisals[0].obstacle.empty();
  if (setback != nullptr && !has_obstacle) return blocked_by(setback->detail);
  if (site.appraisals.empty()) {
    const SiteReason& reason = site.reasons.front();
    return {reason.reason == "too-small" ? Kind::kTooShort : Kind::kOff,
            fmt::format("Its code was not looked at: {}.", reason.detail)};
  }
  Outlook outlook = outlook_by(site.appraisals[0], site, run);
  for (const SiteAppraisal& other : std::span(site.appraisals).subspan(1)) {
    if (other.obstacle == site.appraisals[0].obstacle || !other.why_unknown.empty() ||
        other.ms < kLeastShareOfSite * site.ms)
      continue;
    outlook.text +=
        fmt::format(" {} with other code or objects, in {}, {}.", count_of(other.calls, "call"),
                    time_text(other.ms),
                    other.obstacle.empty() ? "could run there" : "cannot: " + other.obstacle);
  }
  return outlook;
}

/// A stream that does little but sort is not blocked, since that sort is a call of its own.
void defer_to_sorts(std::vector<CallSite>& sites) {
  std::map<std::string_view, const CallSite*> sorts;
  for (const CallSite& site : sites) {
    if (site.op == "sort" || site.op == "topK") sorts.try_emplace(site.name, &site);
  }
  for (CallSite& site : sites) {
    const auto sort = sorts.find(site.name);
    if (site.outlook.kind != Kind::kBlocked || sort == sorts.end() || sort->second == &site ||
        2 * sort->second->ms < site.ms)
      continue;
    site.outlook = {
        sort->second->outlook.kind,
        fmt::format("Most of its time is that of the {} at this line, which is listed apart.",
                    sort->second->op)};
  }
}

double busy_ms_where(const Report& report, const std::function<bool(const CallSite&)>& counts) {
  BusyTime all;
  for (const CallSite& site : report.sites) {
    if (counts(site)) all.add(site.busy);
  }
  return all.ms();
}

bool is_open_to_gpu(const CallSite& site) { return site.outlook.kind <= Kind::kMayTrap; }

void keep_main_places(std::vector<Elsewhere>& places, double run_ms) {
  put_most_time_first(places);
  for (Elsewhere& place : places) {
    place.share = std::min(ratio(place.ms, run_ms).value_or(0), 1.0);
    const auto* advice = std::ranges::find(kAdviceByRunner, place.runs_in,
                                           &decltype(kAdviceByRunner)::value_type::first);
    if (advice != kAdviceByRunner.end()) place.advice = advice->second;
  }
  std::erase_if(places, [](const Elsewhere& place) { return place.share < kLeastShareElsewhere; });
  places.resize(std::min(places.size(), kMostElsewhere));
}

}  // namespace

void add_outlook(Report& report) {
  // The profiler's time is summed over threads, and so cannot be taken off the run's. But all of it
  // lies in the calls, and the JVMs know how long there was any.
  const double by_records = busy_ms_where(report, [](const CallSite& /*site*/) { return true; });
  double by_jvms = 0;
  for (const ProfiledJvm& jvm : report.jvms) by_jvms += jvm.busy_ms;
  const bool is_known = by_jvms > 0 && std::ranges::all_of(report.jvms, &ProfiledJvm::complete);
  const double in_calls_ms = is_known ? std::min(by_records, by_jvms) : by_records;
  const double run_ms = in_calls_ms + std::max(0.0, report.run.ms - std::max(by_jvms, in_calls_ms));
  const bool has_used_gpu =
      std::ranges::any_of(report.sites, [](const CallSite& site) { return site.calls(true) > 0; });
  const auto judge_sites = [&](bool repays_start) {
    for (CallSite& site : report.sites)
      site.outlook = outlook_of(site, {has_used_gpu, repays_start});
    defer_to_sorts(report.sites);
  };
  judge_sites(true);
  if (!has_used_gpu && busy_ms_where(report, is_open_to_gpu) < in_ms(tuning::kWorthStarting))
    judge_sites(false);

  for (CallSite& site : report.sites)
    site.share = ratio(std::min(site.busy.ms(), in_calls_ms), run_ms).value_or(0);
  put_most_time_first(report.sites, &CallSite::share);
  keep_main_places(report.elsewhere, run_ms);

  // Every run takes some time to start.
  const auto gain_without = [&](double ms) {
    return run_ms / std::max(run_ms - std::min(ms, in_calls_ms), 1.0);
  };
  const auto could_be_open = [](const CallSite& site) {
    return is_open_to_gpu(site) || site.outlook.kind == Kind::kBlocked;
  };
  report.gain = {ratio(in_calls_ms, run_ms).value_or(0),
                 std::max(1.0, gain_without(busy_ms_where(report, is_open_to_gpu))),
                 std::max(1.0, gain_without(busy_ms_where(report, could_be_open)))};
}

}  // namespace offload::cli::profiling
