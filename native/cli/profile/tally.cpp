#include "cli/profile/tally.hpp"

#include <algorithm>
#include <functional>

#include "cli/profile/ordering.hpp"
#include "cli/profile/outlook.hpp"
#include "cli/profile/verdicts.hpp"
#include "device/units.hpp"
#include "plan/tuning.hpp"

namespace offload::cli::profiling {
namespace {

constexpr std::size_t kMostSites = 10'000;
constexpr std::size_t kMostShapes = 64;
constexpr std::size_t kMostNotes = 50;

double ms_of(std::int64_t ns) { return in_ms(std::chrono::nanoseconds(ns)); }

/// Of a call that the JVM ran. If it fell back, that is only what follows its phases.
double jvm_ms_of(const profile::CallRecord& call) {
  const double phases = call.upload_ms + call.kernel_ms + call.download_ms;
  const std::int64_t before = phases > 0 ? call.upload_start_ns - call.start_ns : 0;
  // The profiler's time is mostly part of what came before, and so is not taken off twice.
  return std::max(0.0, ms_of(call.ns - std::max(before, call.profiler_ns)) - phases);
}

/// The item for which `matches` holds; `fresh` is added if there is none.
template <class Item>
Item& find_or_add(std::vector<Item>& items, const Item& fresh, const auto& matches) {
  const auto found = std::ranges::find_if(items, matches);
  return found == items.end() ? items.emplace_back(fresh) : *found;
}

bool same_device(const profile::DeviceRecord& a, const profile::DeviceRecord& b) {
  return a.index == b.index && a.name == b.name;
}

void add_shape(std::vector<ShapeUse>& shapes, const profile::KernelRecord& launch) {
  const LaunchShape shape{launch.grid,        launch.block,          launch.registers,
                          launch.spill_bytes, launch.local_bytes,    launch.shared_bytes,
                          launch.occupancy,   launch.occupancy_limit};
  if (shapes.size() > kMostShapes)
    shapes.erase(std::ranges::min_element(shapes, {}, &ShapeUse::ms));
  ShapeUse& use =
      find_or_add(shapes, {shape}, [&](const ShapeUse& known) { return known.shape == shape; });
  ++use.launches;
  use.ms += ms_of(launch.ns);
}

void add_counters(SiteKernel& kernel, const profile::Counters& counters, double ms) {
  ++kernel.counted_launches;
  kernel.loads.requests += counters.load_requests;
  kernel.loads.sectors += counters.load_sectors;
  kernel.stores.requests += counters.store_requests;
  kernel.stores.sectors += counters.store_sectors;
  kernel.memory_bytes.add(counters.memory_bytes, ms);
  if (counters.achieved_occupancy) kernel.occupancy_ms.add(*counters.achieved_occupancy * ms, ms);
}

/// For a call of so many elements, on a host with enough cores to fill the link.
double link_ms_of(const profile::AppraisalRecord& appraisal, std::int64_t elements) {
  const double bytes = static_cast<double>(appraisal.bytes_up) +
                       tuning::kDownloadSlowness * static_cast<double>(appraisal.bytes_down);
  const double scale =
      ratio(static_cast<double>(elements), static_cast<double>(appraisal.n)).value_or(1);
  return in_ms(tuning::kLaunchAndWait + Nanos(bytes * scale / tuning::kLinkRate));
}

}  // namespace

void Tally::begin_jvm() {
  report_.jvms.emplace_back();
  jvm_ = {};
}

void Tally::add(const profile::JvmRecord& jvm) { report_.jvms.back().record = jvm; }

void Tally::add(const profile::CallRecord& call) {
  CallSite& site = site_named(call.site, call.op);
  site_of_call(call.id) = static_cast<std::uint16_t>(site.id + 1);
  const double ms = ms_of(call.ns - call.profiler_ns);
  report_.profiler_ms += ms_of(call.profiler_ns - call.nested_profiler_ns);
  site.busy.add(call.start_ns, call.ns - call.profiler_ns);
  site.upload_ms += call.upload_ms;
  site.kernel_ms += call.kernel_ms;
  site.download_ms += call.download_ms;
  if (!call.on_gpu) site.cpu_ms += jvm_ms_of(call);
  site.bytes_up += call.bytes_up;
  site.bytes_down += call.bytes_down;
  site.bytes_saved += call.bytes_saved;

  SiteReason& reason =
      add_calls(site, {1, call.n, call.n, ms, call.reason, call.on_gpu, call.appraisal});
  if (!call.on_gpu && ms >= reason.longest_ms) {
    reason.longest_ms = ms;
    reason.detail = call.detail;
  }
  report_.timeline.calls.add({call, site.id, report_.jvms.size() - 1});
}

void Tally::add(const profile::SmallCallsRecord& small) {
  CallSite& site = site_named(small.site, small.op);
  report_.profiler_ms += ms_of(small.profiler_ns);
  site.cpu_ms += ms_of(small.ns);
  site.busy.add_apart(ms_of(small.busy_ns));
  SiteReason& reason = add_calls(site, {small.calls, small.min_n, small.max_n, ms_of(small.ns),
                                        small.reason, false, small.appraisal});
  if (reason.detail.empty()) reason.detail = small.detail;
}

SiteReason& Tally::add_calls(CallSite& site, const Calls& calls) {
  site.min_elements =
      site.reasons.empty() ? calls.min_elements : std::min(site.min_elements, calls.min_elements);
  site.max_elements = std::max(site.max_elements, calls.max_elements);
  site.ms += calls.ms;
  if (!calls.reason.empty()) {
    jvm_.counted_by_reason[calls.reason] += calls.count;
    ReasonTotal& total = report_.reasons[calls.reason];
    total.calls += calls.count;
    total.recorded += calls.count;
  }
  if (const auto found = jvm_.appraisals.find(calls.appraisal);
      found != jvm_.appraisals.end() && !calls.on_gpu) {
    const profile::AppraisalRecord& record = found->second;
    SiteAppraisal& alike = find_or_add(
        site.appraisals, {record.why_unknown, record.obstacle}, [&](const SiteAppraisal& known) {
          return known.why_unknown == record.why_unknown && known.obstacle == record.obstacle;
        });
    alike.caveat = record.caveat;
    alike.left_to_jdk = record.left_to_jdk;
    alike.remark = record.remark;
    alike.calls += calls.count;
    alike.ms += calls.ms;
    alike.link_ms = std::max(alike.link_ms, link_ms_of(record, calls.max_elements));
    alike.threads = std::max(alike.threads, record.threads);
  }
  SiteReason& reason =
      find_or_add(site.reasons, {calls.reason, calls.on_gpu}, [&](const SiteReason& known) {
        return known.reason == calls.reason && known.on_gpu == calls.on_gpu;
      });
  reason.calls += calls.count;
  reason.ms += calls.ms;
  return reason;
}

void Tally::add(const profile::AppraisalRecord& appraisal) {
  jvm_.appraisals[appraisal.id] = appraisal;
}

void Tally::add(const profile::ElsewhereRecord& place) {
  ms_elsewhere_[{place.method, place.runs_in}] += ms_of(place.ns);
}

void Tally::add(const profile::TotalsRecord& totals) {
  report_.jvms.back().complete = true;
  report_.jvms.back().busy_ms = ms_of(totals.busy_ns);
  for (const auto& [reason, calls] : totals.calls) {
    std::int64_t& counted = jvm_.counted_by_reason[reason];
    if (calls > counted) report_.reasons[reason].calls += calls - std::exchange(counted, calls);
  }
}

void Tally::add(const profile::DeviceRecord& device) {
  const profile::DeviceRecord& known =
      find_or_add(report_.devices, device, std::bind_front(same_device, device));
  jvm_.devices[device.index] = static_cast<std::size_t>(&known - report_.devices.data());
}

void Tally::add(const profile::NoteRecord& note) {
  if (note.text.empty() || report_.notes.size() == kMostNotes) return;
  const std::string sentence = note.text + '.';
  find_or_add(report_.notes, sentence, std::bind_front(std::equal_to(), sentence));
}

void Tally::add(const profile::KernelRecord& launch) {
  if (!jvm_.devices.contains(launch.device)) add(profile::DeviceRecord{launch.device, "unknown"});
  const std::size_t device_index = jvm_.devices[launch.device];
  const profile::DeviceRecord& device = report_.devices[device_index];
  const std::size_t known_site = site_of_call(launch.call);
  CallSite& site =
      known_site == 0 ? site_named("(calls that never ended)", "") : report_.sites[known_site - 1];
  const double ms = ms_of(launch.ns);
  if (known_site == 0) {
    site.ms += ms;
    site.kernel_ms += ms;
    site.busy.add(launch.start_ns, launch.ns);
  }

  SiteKernel& kernel =
      find_or_add(site.kernels, {launch.name, launch.method, device}, [&](const SiteKernel& known) {
        return known.name == launch.name && known.method == launch.method &&
               same_device(known.device, device);
      });
  ++kernel.launches;
  kernel.ms += ms;
  kernel.element_bytes = std::max(kernel.element_bytes, launch.element_bytes);
  kernel.reads_arrays = launch.reads_arrays;
  kernel.writes_arrays = launch.writes_arrays;
  kernel.laid_out = launch.laid_out;
  add_shape(kernel.shapes, launch);
  if (launch.array_bytes > 0) kernel.array_bytes.add(static_cast<double>(launch.array_bytes), ms);
  if (launch.counters) add_counters(kernel, *launch.counters, ms);
  report_.timeline.kernels.add({launch, site.id, device_index});
}

Report Tally::finish() && {
  put_most_time_first(report_.sites);
  for (CallSite& site : report_.sites) {
    put_most_time_first(site.appraisals);
    put_most_time_first(site.reasons);
    put_most_time_first(site.kernels);
    for (SiteKernel& kernel : site.kernels) {
      kernel.verdict = judge_coalescing(site, kernel);
      kernel.too_few_threads = judge_thread_count(site, kernel);
    }
  }
  for (const auto& [place, ms] : ms_elsewhere_)
    report_.elsewhere.push_back({place.first, place.second, ms});
  add_outlook(report_);
  return std::move(report_);
}

CallSite& Tally::site_named(const std::string& name, const std::string& op) {
  std::pair key(name, op);
  if (site_ids_.size() >= kMostSites && !site_ids_.contains(key)) key = {"(further sites)", ""};
  const auto [entry, is_new] = site_ids_.try_emplace(key, site_ids_.size());
  if (is_new) report_.sites.push_back({key.first, key.second, entry->second});
  return report_.sites[entry->second];
}

std::uint16_t& Tally::site_of_call(std::int64_t id) {
  const auto number = static_cast<std::uint64_t>(id);
  return jvm_.sites_of_calls[number / kCallsInPage][number % kCallsInPage];
}

}  // namespace offload::cli::profiling
