#include "cli/profile/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "cli/profile/figures.hpp"
#include "cli/profile/java_options.hpp"
#include "cli/profile/tally.hpp"
#include "profile/records_json.hpp"

namespace offload::cli::profiling {
namespace {

constexpr std::int64_t kLinesBetweenChecks = 4096;
/// These take a few seconds.
constexpr std::int64_t kLinesBeforeNotice = 250'000;

struct Progress {
  std::int64_t lines = 0;
  std::int64_t damaged_lines = 0;
  bool stopped = false;
};

template <class Record>
bool add_as(const nlohmann::json& line, Tally& tally) {
  const auto fields = line.find(Record::kName);
  if (fields != line.end()) tally.add(fields->template get<Record>());
  return fields != line.end();
}

bool add_line(const std::string& text, Tally& tally) {
  using namespace offload::profile;
  try {
    const auto line = nlohmann::json::parse(text);
    return add_as<CallRecord>(line, tally) || add_as<KernelRecord>(line, tally) ||
           add_as<JvmRecord>(line, tally) || add_as<TotalsRecord>(line, tally) ||
           add_as<DeviceRecord>(line, tally) || add_as<NoteRecord>(line, tally);
  } catch (const nlohmann::json::exception&) {
    return false;
  }
}

void note_gaps(Report& report, const Progress& progress) {
  if (progress.stopped) {
    report.notes.emplace_back("Reading the records was interrupted, so these are only the first.");
    return;
  }
  const auto incomplete = std::ranges::count(report.jvms, false, &ProfiledJvm::complete);
  if (incomplete > 0) {
    report.notes.push_back(fmt::format(
        "{} did not exit in the usual way: it was killed, halted, or is still running. Its last "
        "calls and kernels may be missing, and its small calls are not counted.",
        count_of(incomplete, "JVM")));
  }
  if (progress.damaged_lines > 0) {
    report.notes.push_back(fmt::format(
        "Left out: {} cut off or unreadable. A JVM was killed, the disk was full, or the program's "
        "offload.jar is of another version.",
        count_of(progress.damaged_lines, "record")));
  }
}

void note_no_calls(Report& report) {
  if (report.jvms.empty()) {
    report.notes.push_back(fmt::format(
        "No JVM left a record. The program made no call that Offload sees{}; or it started no JVM "
        "of version 17 or later; or the JVM did not get {}, as under sudo, in a container, or in a "
        "build daemon that was already running.",
        report.run.jar.empty() ? ", since --as-is adds no agent" : "", kToolOptions));
  } else if (report.sites.empty()) {
    report.notes.emplace_back(
        "No call was a candidate for the GPU. Offload sees sorts of primitive arrays, parallel "
        "streams and GpuArrays calls, of about 1,000 elements or more, where gpu.enable names "
        "them.");
  }
}

bool names_agent(const std::string& word) {
  return word.starts_with("-javaagent:") && word.find("offload") != std::string::npos;
}

void note_settings(Report& report) {
  if (std::ranges::any_of(report.jvms, &profile::JvmRecord::enabled_by_profiler,
                          &ProfiledJvm::record)) {
    report.notes.push_back(
        fmt::format("The profiler turned Offload on. An ordinary run needs: -javaagent:{} "
                    "-Dgpu.enable=all",
                    report.run.jar.string()));
  } else if (!report.run.jar.empty() && !report.sites.empty() &&
             std::ranges::none_of(report.run.command, names_agent)) {
    report.notes.push_back(
        fmt::format("The profiler added the agent. For the JDK's sorts and streams, an ordinary "
                    "run needs: -javaagent:{}",
                    report.run.jar.string()));
  }
  const auto has_counters = [](const CallSite& site) {
    return std::ranges::any_of(site.kernels, &SiteKernel::counted_launches);
  };
  if (report.timeline.kernels.given() > 0 && std::ranges::none_of(report.sites, has_counters)) {
    report.notes.push_back(
        fmt::format("Without counters{}, there is no coalescing and no achieved occupancy, and "
                    "bandwidths are estimates.",
                    report.run.counters ? "" : " (--no-counters)"));
  }
}

}  // namespace

Report read_report(Run run, const std::filesystem::path& folder,
                   const std::function<bool()>& interrupted) {
  std::error_code ignored;  // The program may have removed the folder.
  const std::set<std::filesystem::path> jvms(std::filesystem::directory_iterator(folder, ignored),
                                             {});
  Tally tally(std::move(run));
  Progress progress;
  for (const std::filesystem::path& jvm : jvms) {
    if (progress.stopped || !is_directory(jvm, ignored)) continue;
    tally.begin_jvm();
    for (const char* name : {profile::kCallsFile, profile::kKernelsFile}) {
      std::ifstream file(jvm / name);
      for (std::string line; !progress.stopped && std::getline(file, line);) {
        if (!add_line(line, tally)) ++progress.damaged_lines;
        progress.stopped = ++progress.lines % kLinesBetweenChecks == 0 && interrupted();
        if (progress.lines == kLinesBeforeNotice)
          complain("still reading the records; Ctrl-C reports on those read so far");
      }
    }
  }
  Report report = std::move(tally).finish();
  note_settings(report);
  note_no_calls(report);
  note_gaps(report, progress);
  return report;
}

}  // namespace offload::cli::profiling
