#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "cli/profile/document.hpp"
#include "cli/profile/figures.hpp"
#include "cli/profile/forms.hpp"
#include "cli/profile/page_files.hpp"

namespace offload::cli::profiling {
namespace {

constexpr std::size_t kMostSitesOnPage = 1000;
/// In the order of Tone.
constexpr std::array kToneClasses{"plain", "strong", "faint", "good", "warning", "bad"};

std::string_view page_file(std::string_view name) {
  return std::ranges::find(profile_page_files(), name, &KernelHeader::name)->text;
}

/// For between tags. Users' text never goes into an attribute.
std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
    html += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
  }
  return html;
}

const char* class_of(Tone tone) { return kToneClasses.at(static_cast<std::size_t>(tone)); }

const char* class_of(const Table::Column& column) {
  return column.align == Table::Align::kRight ? "figure" : "words";
}

std::string part_html(const Paragraph& paragraph) {
  return fmt::format("<p class=\"{}\">{}</p>\n", class_of(paragraph.tone), escaped(paragraph.text));
}

std::string part_html(const Sheet& sheet) {
  std::string html = "<div class=\"sheet\"><table>\n<tr>";
  for (const Table::Column& column : sheet.columns) {
    html += fmt::format("<th class=\"{}\">{}</th>", class_of(column), escaped(column.title));
  }
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    html += "</tr>\n<tr>";
    for (std::size_t at = 0; at < sheet.columns.size(); ++at) {
      const Table::Cell& cell = sheet.rows[row][at];
      std::string text = escaped(cell.text);
      if (!sheet.sites.empty() && at + 1 == sheet.columns.size()) {
        text = fmt::format("<a href=\"#site-{}\">{}</a>", sheet.sites[row], text);
      }
      html +=
          fmt::format(R"(<td class="{} {}" data-title="{}">{}</td>)", class_of(sheet.columns[at]),
                      class_of(cell.tone), sheet.columns[at].title, text);
    }
  }
  return html + "</tr>\n</table></div>\n";
}

std::string sections_html(std::span<const Section> sections, const char* heading) {
  std::string html;
  for (const Section& section : sections) {
    html += section.site ? fmt::format("<section id=\"site-{}\">\n", *section.site) : "<section>\n";
    html += fmt::format("<{0}>{1}</{0}>\n", heading, escaped(section.title));
    for (const auto& part : section.parts) {
      html += std::visit([](const auto& shown) { return part_html(shown); }, part);
    }
    html += "</section>\n";
  }
  return html;
}

/// Events name their texts by number, since the same few come again and again.
class TextPool {
 public:
  std::size_t number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(printable(text));
    return entry->second;
  }

  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> texts_;
};

/// As page/timeline.js reads it. Times are in ms.
nlohmann::ordered_json timeline_json(const Report& report) {
  std::int64_t origin = INT64_MAX;
  for (const auto& event : report.timeline.calls.kept()) {
    origin = std::min(origin, event.record.start_ns);
  }
  for (const auto& event : report.timeline.kernels.kept()) {
    origin = std::min(origin, event.record.start_ns);
  }
  const auto ms = [](std::int64_t ns) { return static_cast<double>(ns) / 1e6; };

  TextPool pool;
  std::vector<std::size_t> sites(report.sites.size());
  for (const CallSite& site : report.sites) sites[site.id] = pool.number_of(site.name);

  auto calls = nlohmann::ordered_json::array();
  for (const auto& [call, site, jvm] : report.timeline.calls.kept()) {
    std::string lane = call.thread.empty() ? "(unnamed threads)" : call.thread;
    if (report.jvms.size() > 1) lane = fmt::format("{}: {}", report.jvms[jvm].record.pid, lane);
    calls.push_back({pool.number_of(lane), site, ms(call.start_ns - origin), ms(call.ns),
                     pool.number_of(call.op), call.n, call.on_gpu, pool.number_of(call.reason),
                     ms(std::max(call.upload_start_ns, call.start_ns) - origin), call.upload_ms,
                     call.kernel_ms, call.download_ms});
  }
  auto kernels = nlohmann::ordered_json::array();
  for (const auto& [launch, site, device] : report.timeline.kernels.kept()) {
    kernels.push_back({pool.number_of(device_text(report.devices[device])), site,
                       ms(launch.start_ns - origin), ms(launch.ns), pool.number_of(launch.name),
                       pool.number_of(launch.method), pool.number_of(size_text(launch.grid)),
                       pool.number_of(size_text(launch.block))});
  }
  return {{"texts", pool.texts()}, {"sites", sites}, {"calls", calls}, {"kernels", kernels}};
}

/// With no '<', nothing in it can end a script element or begin a comment.
std::string script_safe(const nlohmann::ordered_json& value) {
  std::string safe;
  for (const char letter : json_text(value)) {
    safe += letter == '<' ? "\\u003c" : std::string(1, letter);
  }
  return safe;
}

template <class Record>
std::string left_out_html(const LongestEvents<Record>& events, const char* noun) {
  if (events.given() == events.kept().size()) return "";
  return part_html(
      Paragraph{fmt::format("The timeline has the {} longest of {} {}. The tables count them all.",
                            count_text(events.kept().size()), count_text(events.given()), noun),
                Tone::kWarning});
}

}  // namespace

void write_html(const Report& report, Console& console) {
  const std::vector<Section> sections = document_of(report, kMostSitesOnPage);
  console.write(
      fmt::format(fmt::runtime(page_file("page.html")), fmt::arg("style", page_file("page.css")),
                  fmt::arg("script", page_file("timeline.js")),
                  fmt::arg("header", sections_html(std::span(sections).first(1), "h1")),
                  fmt::arg("left_out", left_out_html(report.timeline.calls, "calls") +
                                           left_out_html(report.timeline.kernels, "kernels")),
                  fmt::arg("sections", sections_html(std::span(sections).subspan(1), "h2")),
                  fmt::arg("events", script_safe(timeline_json(report)))));
}

}  // namespace offload::cli::profiling
