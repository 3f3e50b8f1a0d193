// JSON and CSV, which have the same keys.
#include <fmt/format.h>

#include <cmath>

#include "cli/csv.hpp"
#include "cli/json_values.hpp"
#include "cli/profile/document.hpp"
#include "cli/profile/forms.hpp"
#include "cli/profile/outlook_text.hpp"
#include "profile/records_json.hpp"

namespace offload::cli::profiling {
namespace {

constexpr std::array kCoalescingCodes{"coalesced", "vectors", "ordered", "strided", "scattered"};

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json array_of(const auto& items, const auto& to_json) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(to_json(item));
  return array;
}

Json kernel_json(const SiteKernel& kernel) {
  const ShapeUse use = kernel.main_shape();
  const LaunchShape& shape = use.shape;
  const std::optional<Bandwidth> rate = kernel.bandwidth();
  const std::optional<Verdict>& verdict = kernel.verdict;
  const auto counted = [&](double count) {
    return kernel.counted_launches > 0 ? Json(std::llround(count)) : Json();
  };
  return {
      {"kernel", kernel.name},
      {"method", unless_empty(kernel.method)},
      {"device", kernel.device.index},
      {"launches", kernel.launches},
      {"launches_ms", rounded(kernel.ms)},
      {"shape_launches", use.launches},
      {"grid", shape.grid},
      {"block", shape.block},
      {"threads", shape.threads()},
      {"registers", shape.registers},
      {"spill_bytes", shape.spill_bytes},
      {"local_bytes", shape.local_bytes},
      {"shared_bytes", shape.shared_bytes},
      {"occupancy", rounded(shape.occupancy)},
      {"occupancy_limit", unless_empty(shape.occupancy_limit)},
      {"achieved_occupancy", rounded(kernel.occupancy_ms.per_ms())},
      {"bytes_per_second", rate ? Json(std::llround(rate->bytes_per_second)) : Json()},
      {"share_of_peak", rate ? rounded(rate->share_of_peak) : Json()},
      {"bandwidth_estimated", rate ? Json(rate->estimated) : Json()},
      {"counted_launches", kernel.counted_launches},
      {"load_requests", counted(kernel.loads.requests)},
      {"load_sectors", counted(kernel.loads.sectors)},
      {"load_sectors_per_request", rounded(kernel.loads.sectors_per_request())},
      {"store_requests", counted(kernel.stores.requests)},
      {"store_sectors", counted(kernel.stores.sectors)},
      {"store_sectors_per_request", rounded(kernel.stores.sectors_per_request())},
      {"element_bytes", kernel.element_bytes > 0 ? Json(kernel.element_bytes) : Json()},
      {"coalescing",
       verdict ? Json(kCoalescingCodes.at(static_cast<std::size_t>(verdict->coalescing))) : Json()},
      {"verdict", verdict ? Json(verdict->text) : Json()},
      {"too_few_threads", unless_empty(kernel.too_few_threads)},
  };
}

Json reason_json(const SiteReason& reason) {
  return {{"reason", unless_empty(reason.reason)},
          {"ran", reason.on_gpu ? "gpu" : "cpu"},
          {"calls", reason.calls},
          {"ms", rounded(reason.ms)},
          {"detail", unless_empty(reason.detail)}};
}

Json site_json(const CallSite& site) {
  return {{"site", site.name},
          {"op", unless_empty(site.op)},
          {"gpu_calls", site.calls(true)},
          {"cpu_calls", site.calls(false)},
          {"min_elements", site.min_elements},
          {"max_elements", site.max_elements},
          {"ms", rounded(site.ms)},
          {"cpu_ms", rounded(site.cpu_ms)},
          {"upload_ms", rounded(site.upload_ms)},
          {"kernel_ms", rounded(site.kernel_ms)},
          {"download_ms", rounded(site.download_ms)},
          {"other_ms", rounded(site.other_ms())},
          {"bytes_up", site.bytes_up},
          {"bytes_down", site.bytes_down},
          {"bytes_saved", site.bytes_saved},
          {"share", rounded(site.share)},
          {"outlook", code_of(site.outlook.kind)},
          {"advice", site.outlook.text},
          {"reasons", array_of(site.reasons, reason_json)},
          {"kernels", array_of(site.kernels, kernel_json)}};
}

Json elsewhere_json(const Elsewhere& place) {
  return {{"method", unless_empty(place.method)},
          {"runs_in", place.runs_in},
          {"ms", rounded(place.ms)},
          {"share", rounded(place.share)}};
}

Json jvm_json(const ProfiledJvm& jvm) {
  Json json = nlohmann::json(jvm.record);
  json["complete"] = jvm.complete;
  return json;
}

Json device_json(const profile::DeviceRecord& device) {
  const double peak = device.peak_bytes_per_second;
  return {{"index", device.index},
          {"name", device.name},
          {"peak_bytes_per_second", peak > 0 ? Json(std::llround(peak)) : Json()}};
}

Json total_json(const std::pair<const std::string, ReasonTotal>& entry) {
  return {{"reason", entry.first},
          {"calls", entry.second.calls},
          {"recorded_calls", entry.second.recorded}};
}

/// A site's members and then a kernel's, with each list as one piece of text.
Json csv_row(const CallSite& site, const SiteKernel* kernel) {
  std::vector<std::string> reasons;
  for (const SiteReason& reason : site.reasons) {
    if (!reason.reason.empty())
      reasons.push_back(fmt::format("{} {}", reason.reason, reason.calls));
  }
  Json row = site_json(site);
  row["reasons"] = unless_empty(fmt::format("{}", fmt::join(reasons, "; ")));
  row.erase("kernels");
  const Json members = kernel_json(kernel == nullptr ? SiteKernel{} : *kernel);
  for (const auto& [key, value] : members.items()) {
    row[key] = kernel == nullptr ? Json() : value.is_array() ? Json(size_text(value)) : value;
  }
  return row;
}

}  // namespace

void write_json(const Report& report, Console& console) {
  const Ending& ending = report.run.ending;
  console.write_json({{"command", report.run.command},
                      {"exit_code", ending.exit_code},
                      {"signal", ending.signal == 0 ? Json() : Json(ending.signal)},
                      {"ms", rounded(report.run.ms)},
                      {"profiler_ms", rounded(report.profiler_ms)},
                      {"share_in_calls", rounded(report.gain.share_in_calls)},
                      {"most_gain", rounded(report.gain.at_most)},
                      {"most_gain_if_mended", rounded(report.gain.if_mended)},
                      {"elsewhere", array_of(report.elsewhere, elsewhere_json)},
                      {"jvms", array_of(report.jvms, jvm_json)},
                      {"devices", array_of(report.devices, device_json)},
                      {"sites", array_of(report.sites, site_json)},
                      {"reasons", array_of(report.reasons, total_json)},
                      {"notes", report.notes}});
}

void write_csv(const Report& report, Console& console) {
  std::string text = csv_header(csv_row({}, nullptr));
  for (const CallSite& site : report.sites) {
    if (site.kernels.empty()) text += csv_line(csv_row(site, nullptr));
    for (const SiteKernel& kernel : site.kernels) text += csv_line(csv_row(site, &kernel));
  }
  console.write(text);
}

}  // namespace offload::cli::profiling
