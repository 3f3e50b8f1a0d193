#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.hpp"
#include "cli/top/card_text.hpp"
#include "cli/top/log_formats.hpp"
#include "cli/top/loop_output.hpp"
#include "device/survey.hpp"

namespace offload::cli {
namespace {

/// Writes one reading after another, in the form that the options and the console call for.
class ReadingWriter {
 public:
  ReadingWriter(const TopOptions& options, Console& console)
      : options_(options), console_(console), output_(console) {}

  void write(const monitor::Reading& reading, bool last) {
    // The last reading goes where it stays in view.
    if (options_.format == Format::kText && console_.interactive() && !last) {
      dashboard_.add(reading);
      return output_.show(dashboard_);
    }
    output_.append(text_of(reading));
    first_ = false;
    for (const std::string& note : reading.notes) {
      if (said_.insert(note).second) complain(note);
    }
  }

 private:
  [[nodiscard]] std::string text_of(const monitor::Reading& reading) const {
    switch (options_.format) {
      case Format::kJson:
        return json_text(reading_json(reading), options_.period ? -1 : 2) + '\n';
      case Format::kCsv:
        return (first_ ? reading_csv_header() : "") + reading_csv(reading);
      default:
        if (reading.cards.empty()) return "";
        return fmt::format("{}{}{}{}", first_ ? "" : "\n",
                           options_.period ? timestamp_of(reading) + '\n' : "",
                           cards_table(reading, console_), processes_table(reading, console_));
    }
  }

  const TopOptions& options_;
  Console& console_;
  LoopOutput output_;
  Dashboard dashboard_;
  bool first_ = true;
  std::set<std::string> said_;
};

}  // namespace

int top(const TopOptions& options, Console& console) try {
  ReadingWriter writer(options, console);
  monitor::Monitor cards(monitor::Nvml::installed(), Survey(*cuda_platform()).cards, options.root);
  const Clock::time_point start = Clock::now();
  for (std::uint64_t taken = 1;; ++taken) {
    const monitor::Reading reading = cards.read();
    // Cards that vanish later may come back.
    const bool none = taken == 1 && reading.cards.empty();
    const bool last = none || !options.period || options.count == taken;
    writer.write(reading, last);
    if (last) return none ? kExitNoGpu : kExitOk;
    // A reading that outlasts the period skips a beat, and the rest stay on theirs.
    const auto period = *options.period;
    std::this_thread::sleep_until(start + ((Clock::now() - start) / period + 1) * period);
  }
} catch (const std::system_error& error) {
  if (is_closed_pipe(error)) return kExitOk;  // A loop has no other end.
  throw;
}

}  // namespace offload::cli
