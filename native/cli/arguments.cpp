#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <sstream>

#include "device/host_os.hpp"
#include "monitor/system_files.hpp"

namespace offload::cli {
namespace {

constexpr unsigned kSecondsInADay = 86'400;
/// As in nvidia-smi.
constexpr std::chrono::seconds kUsualPeriod(5);

/// From 1 to `most`, and in decimal: CLI11 alone takes a leading 0 for octal.
CLI::Validator whole_number(const char* unit, unsigned most, const char* hint = "") {
  const auto respell = [=](std::string& text) {
    const unsigned number = monitor::number_in<unsigned>(CLI::detail::trim_copy(text)).value_or(0);
    if (number == 0 || number > most) {
      return fmt::format("it takes a whole number of {} from 1 to {}{}", unit, most, hint);
    }
    text = std::to_string(number);
    return std::string();
  };
  return {respell, ""};
}

/// If the name is left out, CLI11 takes the next word for it, whatever that is.
std::string refuse_as_file_name(const std::string& word) {
  if (word.empty()) return "it takes a file's name, and that is empty";
  if (!word.starts_with('-')) return "";
  return fmt::format("it takes a file's name, not {}{}", word,
                     word == "-" ? " (standard output is /dev/stdout)" : "");
}

/// A shell leaves the ~ of --output=~/file alone.
std::string with_home(const std::string& word) { return os::expand_home(word); }

/// Adds a subcommand that leaves its options in `request`.
template <class Options>
CLI::App& add_command(CLI::App& app, const char* name, const char* description, Options& options,
                      Request& request) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_flag_callback("--json", [&] { options.format = Format::kJson; }, "Write JSON");
  command.callback([&] { request = options; });
  return command;
}

void add_devices_options(CLI::App& command, DevicesOptions& options) {
  command.add_flag_callback(
      "--no-thresholds", [&] { options.thresholds = false; },
      "Do not start the cards to measure the sizes from which they win");
  command.footer("Exit codes: 0 listed, 1 failed, 2 wrong usage, 3 no GPU");
}

void add_top_options(CLI::App& command, TopOptions& options) {
  command.add_flag_callback(
             "--csv", [&] { options.format = Format::kCsv; }, "Write CSV")
      ->excludes("--json");
  command
      .add_option_function<unsigned>(
          "-l,--loop",
          [&](unsigned seconds) {
            // An empty word skips the check, and arrives as 0.
            options.period = seconds == 0 ? kUsualPeriod : std::chrono::seconds(seconds);
          },
          fmt::format("Repeat every SEC seconds ({} if left out), until Ctrl-C",
                      kUsualPeriod.count()))
      ->expected(0, 1)
      ->default_str(std::to_string(kUsualPeriod.count()))
      ->transform(whole_number("seconds", kSecondsInADay, " (--loop-ms takes milliseconds)"))
      ->option_text("[SEC]");
  command
      .add_option_function<unsigned>(
          "--loop-ms", [&](unsigned ms) { options.period = std::chrono::milliseconds(ms); },
          "Repeat every MS milliseconds; also spelt -lms")
      ->transform(whole_number("milliseconds", 1000 * kSecondsInADay))
      ->option_text("MS")
      ->excludes("--loop");
  command
      .add_option_function<unsigned>(
          "-n,--count",
          [&](unsigned count) {
            options.count = count;
            options.period = options.period.value_or(kUsualPeriod);
          },
          "Loop, and stop after N readings")
      ->transform(whole_number("readings", std::numeric_limits<unsigned>::max()))
      ->option_text("N");
  command.add_option("--root", options.root, "Read sys/ and proc/ under FOLDER, in place of /")
      ->transform(with_home)
      ->check(CLI::ExistingDirectory)
      ->option_text("FOLDER");
  command.footer("Exit codes: 0 shown, 1 failed, 2 wrong usage, 3 no GPU");
}

/// CLI11 would take nvidia-smi's -lms for -l with a value.
void respell_top_options(std::vector<std::string>& words) {
  if (words.empty() || CLI::detail::to_lower(words[0]) != "top") return;
  for (std::string& word : words) {
    if (CLI::detail::to_lower(word.substr(0, word.find('='))) == "-lms")
      word.replace(0, 4, "--loop-ms");
  }
  // So that the option's own check says what is missing.
  if (words.back() == "--loop-ms") words.emplace_back();
}

void add_profile_options(CLI::App& command, ProfileOptions& options) {
  const auto add_file = [&](const char* name, std::filesystem::path& file, const char* help) {
    return command.add_option(name, file, help)
        ->transform(with_home)
        ->check(refuse_as_file_name)
        ->option_text("FILE");
  };
  add_file("-o,--output", options.output, "Write the report to FILE");
  add_file("--html", options.html, "Also write one self-contained page, with a timeline");
  add_file("--csv", options.csv, "Also write the call sites and their kernels as CSV");
  command.add_flag_callback(
      "--no-counters", [&] { options.counters = false; }, "Read no hardware counters");
  command.add_flag("--as-is", options.as_is, "Add neither the agent nor gpu.enable=all");
  add_file("--jar", options.jar, "The offload.jar to add as the agent")
      ->check(CLI::ExistingFile)
      ->excludes("--as-is");
  command.positionals_at_end();
  command.add_option("command", options.command, "After --: java and its arguments, or a script")
      ->required()
      ->option_text("...");
  command.footer(
      "Exit codes: the program's own; else 1 failed, 2 wrong usage, 126 or 127 it could not start");
}

}  // namespace

int run_command_line(Entry entry, std::vector<std::string> words, Console& console,
                     const std::function<int(const Request&)>& run) {
  const char* program = entry == Entry::kJar ? "java -jar offload.jar" : "offload";
  Request request;
  DevicesOptions devices;
  TopOptions top;
  ProfileOptions profile;
  DoctorOptions doctor;
  CLI::App app("Shows the GPU, and what Java does with it.", program);
  app.ignore_case()->require_subcommand(0, 1)->option_defaults()->ignore_case();
  app.set_version_flag("--version", "offload " OFFLOAD_VERSION);
  add_devices_options(add_command(app, "devices", "What each card is", devices, request), devices);
  add_top_options(add_command(app, "top", "How busy each card is", top, request), top);
  add_profile_options(
      add_command(app, "profile", "Whether a GPU helps a program, or would, and what is in the way",
                  profile, request),
      profile);
  add_command(app, "doctor", "Why nothing runs on the GPU, and the cure", doctor, request)
      .footer("Exit codes: 0 no check failed, 1 one did, 2 wrong usage");
  if (entry == Entry::kJar) {
    // Hidden, but still known, so that asking for it gets a helpful answer.
    app.get_subcommand("top")->group("");
  }

  try {
    try {
      respell_top_options(words);
      std::ranges::reverse(words);  // As CLI11 takes them.
      app.parse(words);
      if (app.get_subcommands().empty()) throw CLI::RequiredError("A subcommand");
    } catch (const CLI::Success& help) {
      std::ostringstream text;
      app.exit(help, text);
      console.write(text.str());
      return kExitOk;
    } catch (const CLI::ExtrasError&) {
      // Its own message has the words in reverse.
      throw CLI::ValidationError(
          fmt::format("not expected: {}", fmt::join(app.remaining(true), " ")));
    }
    return run(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> named = app.get_subcommands();
    complain(fmt::format("{}; see {}{} --help", error.what(), program,
                         named.empty() ? "" : " " + named[0]->get_name()));
    return kExitUsage;
  } catch (const std::system_error& error) {
    if (is_closed_pipe(error)) return 128 + SIGPIPE;  // As if the signal had come.
    complain(error.what());
    return kExitFailed;
  } catch (const std::exception& error) {
    complain(error.what());
    return kExitFailed;
  }
}

}  // namespace offload::cli
