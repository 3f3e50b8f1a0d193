// What a run's records add up to. The text, the page, the JSON and the CSV are all made from this.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/profile/busy_time.hpp"
#include "cli/profile/process.hpp"
#include "cli/profile/timeline.hpp"
#include "profile/records.hpp"

namespace offload::cli::profiling {

/// Absent where there is nothing to divide by.
inline std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

/// Something that was measured for only some launches, with the time of those.
struct Sampled {
  void add(double more, double more_ms) {
    amount += more;
    ms += more_ms;
  }
  [[nodiscard]] std::optional<double> per_ms() const { return ratio(amount, ms); }

  double amount = 0;
  double ms = 0;
};

/// A kernel's loads, or its stores, over the launches that were counted.
struct Accesses {
  [[nodiscard]] std::optional<double> sectors_per_request() const {
    return ratio(sectors, requests);
  }

  double requests = 0;
  double sectors = 0;
};

/// How a kernel was launched. One name may stand for several instances of a template, so the
/// registers can differ between launches too.
struct LaunchShape {
  bool operator==(const LaunchShape&) const = default;
  [[nodiscard]] std::uint64_t threads() const;

  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  int registers = 0;
  std::optional<int> spill_bytes{};
  std::optional<int> local_bytes{};
  int shared_bytes = 0;
  std::optional<double> occupancy{};
  std::string occupancy_limit{};
};

struct ShapeUse {
  LaunchShape shape{};
  std::int64_t launches = 0;
  double ms = 0;
};

/// From best to worst.
enum class Coalescing : std::uint8_t { kCoalesced, kVectors, kOrdered, kStrided, kScattered };

struct Verdict {
  Coalescing coalescing;
  std::string text;
};

struct Bandwidth {
  double bytes_per_second;
  std::optional<double> share_of_peak;
  /// From the arrays' sizes, for want of counters.
  bool estimated;
};

/// The launches of one kernel from one site, on one GPU.
struct SiteKernel {
  /// The shape that took most time.
  [[nodiscard]] ShapeUse main_shape() const;
  [[nodiscard]] std::optional<Bandwidth> bandwidth() const;

  std::string name{};
  std::string method{};
  profile::DeviceRecord device{};
  std::int64_t launches = 0;
  double ms = 0;
  std::vector<ShapeUse> shapes{};
  int element_bytes = 0;
  bool reads_arrays = true;
  bool writes_arrays = true;
  std::string laid_out{};
  Sampled array_bytes{};

  std::int64_t counted_launches = 0;
  Accesses loads{};
  Accesses stores{};
  Sampled memory_bytes{};
  /// Each launch's achieved occupancy, times its duration.
  Sampled occupancy_ms{};
  std::optional<Verdict> verdict{};
  /// A warning in words, or nothing.
  std::string too_few_threads{};
};

/// A site's calls that ran on one side for one reason.
struct SiteReason {
  std::string reason{};
  bool on_gpu = false;
  std::int64_t calls = 0;
  double ms = 0;
  /// Of the longest call on the CPU. On the GPU it would only repeat that call's times.
  std::string detail{};
  double longest_ms = 0;
};

/// A site's calls that the JVM ran, and whose appraisals say the same.
struct SiteAppraisal {
  std::string why_unknown{};
  std::string obstacle{};
  std::string caveat{};
  std::string left_to_jdk{};
  std::string remark{};
  std::int64_t calls = 0;
  double ms = 0;
  /// For the data of the largest call to cross the link.
  double link_ms = 0;
  /// The most that could share a call's work; 0 for any number.
  std::int64_t threads = 0;
};

/// What a GPU does for a site, or would do.
struct Outlook {
  enum class Kind : std::uint8_t {
    kGpu,
    kWouldRun,
    kInPart,
    kMayTrap,
    kTooShort,
    kJvmFaster,
    kBlocked,
    kOff
  };

  Kind kind = Kind::kOff;
  std::string text{};
};

/// One kind of call at one line, in all JVMs.
struct CallSite {
  [[nodiscard]] std::int64_t calls(bool on_gpu) const;
  /// What calls that tried the GPU spent outside their phases and the JVM.
  [[nodiscard]] double other_ms() const;

  std::string name{};
  std::string op{};
  /// The timeline's events name their site by this.
  std::size_t id = 0;
  std::int64_t min_elements = 0;
  std::int64_t max_elements = 0;
  double ms = 0;
  double cpu_ms = 0;
  double upload_ms = 0;
  double kernel_ms = 0;
  double download_ms = 0;
  std::int64_t bytes_up = 0;
  std::int64_t bytes_down = 0;
  std::int64_t bytes_saved = 0;
  BusyTime busy{};
  /// Of the run's time, from 0 to 1.
  double share = 0;
  Outlook outlook{};
  /// Most time first.
  std::vector<SiteAppraisal> appraisals{};
  std::vector<SiteReason> reasons{};
  std::vector<SiteKernel> kernels{};
};

struct ReasonTotal {
  std::int64_t calls = 0;
  /// Those of them that belong to a site.
  std::int64_t recorded = 0;
};

/// Time that the program spent outside its calls.
struct Elsewhere {
  std::string method{};
  std::string runs_in{};
  double ms = 0;
  double share = 0;
  std::string advice{};
};

/// How many times as fast the run would be, if some calls took no time.
struct Gain {
  /// Of the run's time, in all calls.
  double share_in_calls = 0;
  /// For those that a GPU can take; and with those that are blocked.
  double at_most = 1;
  double if_mended = 1;
};

struct ProfiledJvm {
  profile::JvmRecord record{};
  /// Whether it lived to write its totals.
  bool complete = false;
  /// As in TotalsRecord.
  double busy_ms = 0;
};

/// How the program was run.
struct Run {
  std::vector<std::string> command{};
  /// Empty if no agent was added.
  std::filesystem::path jar{};
  bool counters = true;
  Ending ending{};
  double ms = 0;
};

struct Report {
  Run run{};
  /// What the profiler added to calls. The sites leave it out.
  double profiler_ms = 0;
  std::vector<ProfiledJvm> jvms{};
  std::vector<profile::DeviceRecord> devices{};
  /// The largest share first, in both.
  std::vector<CallSite> sites{};
  std::vector<Elsewhere> elsewhere{};
  Gain gain{};
  std::map<std::string, ReasonTotal> reasons{};
  /// Whole sentences.
  std::vector<std::string> notes{};
  Timeline timeline{};
};

}  // namespace offload::cli::profiling
