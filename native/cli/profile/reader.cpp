#include "cli/profile/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "cli/console.hpp"
#include "cli/profile/advice.hpp"
#include "cli/profile/figures.hpp"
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
           add_as<DeviceRecord>(line, tally) || add_as<NoteRecord>(line, tally) ||
           add_as<AppraisalRecord>(line, tally) || add_as<SmallCallsRecord>(line, tally) ||
           add_as<ElsewhereRecord>(line, tally);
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
  add_advice(report);
  note_gaps(report, progress);
  return report;
}

}  // namespace offload::cli::profiling
