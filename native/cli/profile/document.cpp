#include "cli/profile/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "cli/profile/figures.hpp"
#include "cli/profile/outlook_text.hpp"

namespace offload::cli::profiling {
namespace {

/// Gives each cell together with its column's title, so that the two cannot drift apart.
class SheetRow {
 public:
  explicit SheetRow(Sheet& sheet) : sheet_(sheet) { sheet.rows.emplace_back(); }

  SheetRow& words(const char* title, std::string text, Tone tone = Tone::kPlain) {
    return add({title, Table::Align::kLeft}, {std::move(text), tone});
  }

  SheetRow& figure(const char* title, std::string text, Tone tone = Tone::kPlain) {
    if (text == kNotAvailable || text == "0") tone = Tone::kFaint;
    return add({title, Table::Align::kRight}, {std::move(text), tone});
  }

 private:
  SheetRow& add(Table::Column column, Table::Cell cell) {
    if (sheet_.rows.size() == 1) sheet_.columns.push_back(std::move(column));
    sheet_.rows.back().push_back(std::move(cell));
    return *this;
  }

  Sheet& sheet_;
};

std::string rate_text(double bytes_per_second) {
  const double giga = bytes_per_second / 1e9;
  return giga < 10 ? fmt::format("{:.1f} GB/s", giga) : count_text(giga + 0.5) + " GB/s";
}

std::string amount_text(std::optional<std::int64_t> bytes) {
  if (!bytes) return kNotAvailable;
  return *bytes == 0 ? "0" : bytes_text(static_cast<double>(*bytes));
}

std::string sectors_text(const Accesses& accesses) {
  const std::optional<double> sectors = accesses.sectors_per_request();
  return sectors ? fmt::format("{:.1f}", *sectors) : kNotAvailable;
}

Tone tone_of(Coalescing coalescing) {
  return coalescing == Coalescing::kCoalesced   ? Tone::kGood
         : coalescing == Coalescing::kScattered ? Tone::kBad
                                                : Tone::kWarning;
}

Section run_section(const Report& report) {
  const Run& run = report.run;
  Section section{"Offload profile", {Paragraph{fmt::format("{}", fmt::join(run.command, " "))}}};
  std::string summary = run.ending.signal == 0
                            ? fmt::format("Exit code {}", run.ending.exit_code)
                            : fmt::format("Killed by signal {}", run.ending.signal);
  summary += fmt::format(" after {}.", time_text(run.ms));
  std::set<std::string> versions;
  for (const ProfiledJvm& jvm : report.jvms) versions.insert(jvm.record.java_version);
  versions.erase("");
  if (!versions.empty()) {
    summary += fmt::format(" {}, Java {}.", count_of(std::ssize(report.jvms), "JVM"),
                           fmt::join(versions, " and "));
  }
  if (report.profiler_ms >= 1) {
    summary +=
        fmt::format(" The profiler took {}, summed over threads, which the tables leave out.",
                    time_text(report.profiler_ms));
  }
  for (const profile::DeviceRecord& device : report.devices) {
    const double peak = device.peak_bytes_per_second;
    summary += fmt::format(" {}, peak {}.", device_text(device),
                           peak > 0 ? rate_text(peak) : kNotAvailable);
  }
  section.parts.emplace_back(
      Paragraph{summary, run.ending.exit_code == 0 ? Tone::kPlain : Tone::kBad});
  return section;
}

Section overview_section(std::span<const CallSite> shown, std::size_t left_out) {
  Sheet sheet;
  for (const CallSite& site : shown) {
    sheet.sites.push_back(site.id);
    SheetRow(sheet)
        .figure("#", count_text(sheet.sites.size()))
        .figure("Share", percent_text(site.share))
        .words("Verdict", std::string(code_of(site.outlook.kind)), tone_of(site.outlook.kind))
        .figure("On GPU", count_text(site.calls(true)))
        .figure("On CPU", count_text(site.calls(false)))
        .figure("Time", time_text(site.ms))
        .words("Call", site.op)
        .words("Site", site.name);
  }
  Section section{"Call sites, most time first", {sheet}};
  if (left_out > 0) {
    section.parts.emplace_back(
        Paragraph{fmt::format("Not shown: {} with less time. --json and --csv have them all.",
                              count_of(static_cast<std::int64_t>(left_out), "site"))});
  }
  return section;
}

/// A compiler's log has several lines.
std::string in_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

Paragraph reason_paragraph(const SiteReason& reason, const CallSite& site, const Report& report) {
  const auto has_detail = [&](const std::string& text) {
    return text.find(reason.detail) != std::string::npos;
  };
  std::string text = fmt::format("{} on the {} in {}", count_of(reason.calls, "call"),
                                 reason.on_gpu ? "GPU" : "CPU", time_text(reason.ms));
  if (!reason.reason.empty()) text += fmt::format(" ({})", reason.reason);
  if (!has_detail(site.outlook.text) && std::ranges::none_of(report.notes, has_detail))
    text += ": " + reason.detail;
  return {in_one_line(text)};
}

Part phases_part(const CallSite& site) {
  std::string elements = count_text(site.min_elements);
  if (site.max_elements > site.min_elements) elements += " to " + count_text(site.max_elements);
  const bool gpu_was_tried = site.calls(true) > 0 || site.upload_ms > 0 || site.bytes_up > 0;
  if (!gpu_was_tried) return Paragraph{"Elements: " + elements, Tone::kFaint};
  Sheet sheet;
  SheetRow row(sheet);
  row.words("Elements", elements)
      .figure("On CPU", time_text(site.cpu_ms))
      .figure("Upload", time_text(site.upload_ms))
      .figure("Kernel", time_text(site.kernel_ms))
      .figure("Download", time_text(site.download_ms))
      .figure("Other", time_text(site.other_ms()))
      .figure("Bytes up", amount_text(site.bytes_up))
      .figure("Bytes down", amount_text(site.bytes_down));
  if (site.bytes_saved > 0) row.figure("Saved", amount_text(site.bytes_saved));
  return sheet;
}

void add_speed_row(Sheet& sheet, const std::string& label, const SiteKernel& kernel) {
  const LaunchShape shape = kernel.main_shape().shape;
  const std::optional<Bandwidth> rate = kernel.bandwidth();
  const std::string mark = rate && rate->estimated ? "~" : "";
  SheetRow(sheet)
      .words("Kernel", label)
      .figure("Launches", count_text(kernel.launches))
      .figure("Time", time_text(kernel.ms))
      .figure("Grid", size_text(shape.grid))
      .figure("Block", size_text(shape.block))
      .figure("Threads", count_text(shape.threads()))
      .figure("Bandwidth", rate ? mark + rate_text(rate->bytes_per_second) : kNotAvailable)
      .figure("Of peak", rate && rate->share_of_peak ? mark + percent_text(rate->share_of_peak)
                                                     : kNotAvailable);
}

void add_resources_row(Sheet& sheet, const std::string& label, const SiteKernel& kernel) {
  const LaunchShape shape = kernel.main_shape().shape;
  SheetRow(sheet)
      .words("Kernel", label)
      .figure("Registers", count_text(shape.registers))
      .figure("Spills", amount_text(shape.spill_bytes), Tone::kWarning)
      .figure("Local", amount_text(shape.local_bytes))
      .figure("Shared", amount_text(shape.shared_bytes))
      .figure("Occupancy", percent_text(shape.occupancy))
      .words("Limited by", shape.occupancy_limit)
      .figure("Achieved", percent_text(kernel.occupancy_ms.per_ms()));
}

void add_requests_row(Sheet& sheet, const std::string& label, const SiteKernel& kernel) {
  SheetRow(sheet)
      .words("Kernel", label)
      .figure("Counted", count_text(kernel.counted_launches))
      .figure("Load requests", count_text(kernel.loads.requests))
      .figure("Sectors each", sectors_text(kernel.loads))
      .figure("Store requests", count_text(kernel.stores.requests))
      .figure("Sectors each", sectors_text(kernel.stores));
}

/// What the tables cannot say of a kernel; empty if there is nothing.
std::string remarks_on(const SiteKernel& kernel, bool name_method, bool name_device) {
  std::vector<std::string> remarks;
  if (name_method) remarks.push_back("made from " + kernel.method);
  if (name_device) remarks.push_back(fmt::format("on GPU {}", kernel.device.index));
  if (kernel.shapes.size() > 1) {
    remarks.push_back(
        fmt::format("launched in several shapes; the one shown took most time ({} of {} launches)",
                    count_text(kernel.main_shape().launches), count_text(kernel.launches)));
  }
  return fmt::format("{}", fmt::join(remarks, "; "));
}

void add_kernels(Section& section, const CallSite& site, bool several_devices) {
  Sheet speed;
  Sheet resources;
  Sheet requests;
  std::vector<Paragraph> remarks;
  std::map<std::string, int> namesakes;
  std::set<std::string> named_methods{""};
  for (const SiteKernel& kernel : site.kernels) {
    const int number = ++namesakes[kernel.name];
    const std::string label =
        number == 1 ? kernel.name : fmt::format("{} #{}", kernel.name, number);
    add_speed_row(speed, label, kernel);
    add_resources_row(resources, label, kernel);
    if (kernel.counted_launches > 0) add_requests_row(requests, label, kernel);
    const std::string remark =
        remarks_on(kernel, named_methods.insert(kernel.method).second, several_devices);
    if (!remark.empty()) remarks.push_back({fmt::format("{}: {}.", label, remark), Tone::kFaint});
  }
  for (const Sheet& sheet : {speed, resources, requests}) {
    if (!sheet.rows.empty()) section.parts.emplace_back(sheet);
  }
  section.parts.insert(section.parts.end(), remarks.begin(), remarks.end());
  for (const SiteKernel& kernel : site.kernels) {
    if (!kernel.too_few_threads.empty()) {
      section.parts.emplace_back(Paragraph{kernel.too_few_threads, Tone::kWarning});
    }
    if (!kernel.verdict) continue;
    section.parts.emplace_back(
        Paragraph{kernel.verdict->text, tone_of(kernel.verdict->coalescing)});
  }
}

Section site_section(const Report& report, std::size_t rank) {
  const CallSite& site = report.sites[rank];
  Section section{
      fmt::format("{}. {}{}{}", rank + 1, site.op, site.op.empty() ? "" : " at ", site.name),
      {},
      site.id};
  section.parts.emplace_back(Paragraph{in_one_line(site.outlook.text), tone_of(site.outlook.kind)});
  for (const SiteReason& reason : site.reasons)
    section.parts.emplace_back(reason_paragraph(reason, site, report));
  if (!site.reasons.empty()) section.parts.emplace_back(phases_part(site));
  add_kernels(section, site, report.devices.size() > 1);
  return section;
}

Section totals_section(const Report& report) {
  Sheet sheet;
  for (const auto& [reason, total] : report.reasons) {
    SheetRow(sheet)
        .words("Reason", reason)
        .figure("Calls", count_text(total.calls))
        .figure("Not listed above", count_text(total.calls - total.recorded));
  }
  return {"Decisions, by reason", {sheet}};
}

Section notes_section(const Report& report, std::span<const CallSite> shown) {
  Section section{"Notes"};
  for (const std::string& note : report.notes) section.parts.emplace_back(Paragraph{note});
  const auto is_estimated = [](const SiteKernel& kernel) {
    return kernel.bandwidth().value_or(Bandwidth{}).estimated;
  };
  if (std::ranges::any_of(shown, [&](const CallSite& site) {
        return std::ranges::any_of(site.kernels, is_estimated);
      })) {
    section.parts.emplace_back(Paragraph{
        "~ marks an estimate: the sizes of the kernel's arrays over its time. It is too high if "
        "the kernel uses only part of them."});
  }
  return section;
}

}  // namespace

std::vector<Section> document_of(const Report& report, std::size_t most_sites) {
  const auto shown = std::span(report.sites).first(std::min(most_sites, report.sites.size()));
  std::vector<Section> sections{run_section(report)};
  if (!report.jvms.empty()) sections.push_back(gain_section(report));
  if (!shown.empty())
    sections.push_back(overview_section(shown, report.sites.size() - shown.size()));
  for (std::size_t rank = 0; rank < shown.size(); ++rank) {
    sections.push_back(site_section(report, rank));
  }
  if (!report.reasons.empty()) sections.push_back(totals_section(report));
  if (Section notes = notes_section(report, shown); !notes.parts.empty()) {
    sections.push_back(std::move(notes));
  }
  return sections;
}

std::string device_text(const profile::DeviceRecord& device) {
  return fmt::format("GPU {}: {}", device.index, device.name);
}

std::string size_text(const std::array<std::int64_t, 3>& size) {
  const std::size_t dimensions = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(std::span(size).first(dimensions), "x"));
}

}  // namespace offload::cli::profiling
