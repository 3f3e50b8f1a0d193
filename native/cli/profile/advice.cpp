#include "cli/profile/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/profile/java_options.hpp"

namespace offload::cli::profiling {
namespace {

bool names_agent(const Run& run) {
  return std::ranges::any_of(run.command, [](const std::string& word) {
    return word.starts_with("-javaagent:") && word.find("offload") != std::string::npos;
  });
}

/// As it is typed in a shell.
std::string agent_flag(const Run& run) {
  std::string path;
  bool plain = true;
  for (const char letter : run.jar.native()) {
    path += letter == '\'' ? R"('\'')" : std::string(1, letter);
    plain = plain && (std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                      std::string_view("/._-+").find(letter) != std::string_view::npos);
  }
  return fmt::format("--enable-native-access=ALL-UNNAMED -javaagent:{0}{1}{0}", plain ? "" : "'",
                     path);
}

void advise_on_counters(Report& report) {
  const auto has_counters = [](const CallSite& site) {
    return std::ranges::any_of(site.kernels, &SiteKernel::counted_launches);
  };
  if (report.timeline.kernels.given() == 0 || std::ranges::any_of(report.sites, has_counters)) {
    return;
  }
  const auto cause = std::ranges::find_if(report.notes, [](const std::string& note) {
    return note.find("ounters") != std::string::npos;
  });
  report.notes.insert(
      cause == report.notes.end() ? cause : cause + 1,
      fmt::format("Without counters{}, there is no coalescing and no achieved occupancy, and "
                  "bandwidths are estimates.",
                  report.run.counters ? "" : " (--no-counters)"));
}

void advise_on_flags(Report& report) {
  if (std::ranges::any_of(report.jvms, &profile::JvmRecord::enabled_by_profiler,
                          &ProfiledJvm::record)) {
    report.notes.push_back(
        fmt::format("The profiler turned Offload on. An ordinary run needs: {} -Dgpu.enable=all",
                    agent_flag(report.run)));
  } else if (!report.run.jar.empty() && !report.sites.empty() && !names_agent(report.run)) {
    report.notes.push_back(
        "The profiler added the agent. For the JDK's sorts and streams, an ordinary run needs: " +
        agent_flag(report.run));
  }
}

void advise_on_no_records(Report& report) {
  const Run& run = report.run;
  const char* lack = !run.jar.empty() || names_agent(run)
                         ? ""
                         : "It may lack the agent or gpu.enable, which --as-is does not add. ";
  report.notes.push_back(fmt::format(
      "No JVM left a record of the program. {}It may "
      "start no JVM of version 17 or later. Or the JVM did not get {}, as under sudo, in "
      "a container, or in a build daemon that was already running.",
      lack, kToolOptions));
}

void advise_on_idle_gpu(Report& report) {
  if (report.sites.empty()) {
    report.notes.emplace_back(
        "No call was a candidate for the GPU. Offload sees parallel streams, GpuArrays calls, and "
        "sorts of 1,000 elements or more, where gpu.enable names them and gpu.disable does not.");
    return;
  }
  const auto used_gpu = [](const CallSite& site) {
    return site.calls(true) > 0 || !site.kernels.empty();
  };
  const bool lacks_gpu = std::ranges::any_of(report.notes, [](const std::string& note) {
    return note.starts_with("The GPU could not be used");
  });
  if (std::ranges::none_of(report.sites, used_gpu) && !lacks_gpu) {
    report.notes.emplace_back(
        "No call ran on the GPU. Run offload doctor to check that it works. To see the kernels of "
        "calls that are too short to gain from it, add -Dgpu.enforce=streams,elementwise.");
  }
}

}  // namespace

void add_advice(Report& report) {
  if (report.jvms.empty()) return advise_on_no_records(report);
  advise_on_counters(report);
  advise_on_flags(report);
  advise_on_idle_gpu(report);
}

}  // namespace offload::cli::profiling
