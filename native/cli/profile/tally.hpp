#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>

#include "cli/profile/report.hpp"

namespace offload::cli::profiling {

/// Adds up records as they are read. Of a call it keeps only its site, its start and its end.
class Tally {
 public:
  explicit Tally(Run run) : report_{std::move(run)} {}

  /// Comes before each JVM's records, of which the calls come before the kernels.
  void begin_jvm();
  void add(const profile::JvmRecord& jvm);
  void add(const profile::CallRecord& call);
  void add(const profile::AppraisalRecord& appraisal);
  void add(const profile::SmallCallsRecord& small);
  void add(const profile::ElsewhereRecord& place);
  void add(const profile::TotalsRecord& totals);
  void add(const profile::DeviceRecord& device);
  void add(const profile::NoteRecord& note);
  void add(const profile::KernelRecord& launch);

  Report finish() &&;

 private:
  static constexpr std::uint64_t kCallsInPage = 256;

  /// What holds only within one JVM.
  struct OfJvm {
    /// By call id, a page at a time: the site's id plus 1, or 0.
    std::unordered_map<std::uint64_t, std::array<std::uint16_t, kCallsInPage>> sites_of_calls;
    /// From its own numbers to indices of Report::devices.
    std::map<int, std::size_t> devices;
    std::map<std::string, std::int64_t> counted_by_reason;
    std::unordered_map<std::int64_t, profile::AppraisalRecord> appraisals;
  };

  /// What one record has of a site's calls.
  struct Calls {
    std::int64_t count;
    std::int64_t min_elements;
    std::int64_t max_elements;
    double ms;
    std::string reason;
    bool on_gpu;
    std::int64_t appraisal;
  };

  SiteReason& add_calls(CallSite& site, const Calls& calls);
  CallSite& site_named(const std::string& name, const std::string& op);
  std::uint16_t& site_of_call(std::int64_t id);

  Report report_;
  std::map<std::pair<std::string, std::string>, std::size_t> site_ids_;
  std::map<std::pair<std::string, std::string>, double> ms_elsewhere_;
  OfJvm jvm_;
};

}  // namespace offload::cli::profiling
