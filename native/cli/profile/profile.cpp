#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/profile/forms.hpp"
#include "cli/profile/java_options.hpp"
#include "cli/profile/output_check.hpp"
#include "cli/profile/paths.hpp"
#include "cli/profile/private_folder.hpp"
#include "cli/profile/reader.hpp"
#include "device/units.hpp"

namespace offload::cli {
namespace profiling {
namespace {

struct Output {
  /// Empty for the console.
  std::filesystem::path file;
  void (*write)(const Report&, Console&);
};

/// The console comes last, since a closed pipe ends the process.
std::vector<Output> outputs_of(const ProfileOptions& options) {
  std::vector<Output> outputs;
  if (!options.html.empty()) outputs.push_back({options.html, write_html});
  if (!options.csv.empty()) outputs.push_back({options.csv, write_csv});
  outputs.push_back({options.output, options.format == Format::kJson ? write_json : write_text});
  return outputs;
}

std::vector<std::filesystem::path> files_of(const std::vector<Output>& outputs) {
  std::vector<std::filesystem::path> files;
  for (const Output& output : outputs) {
    if (!output.file.empty()) files.push_back(output.file);
  }
  return files;
}

/// Returns whether it could. One that fails does not keep the others from being written.
bool write_output(const Output& output, const Report& report, Console& console) {
  try {
    if (output.file.empty()) {
      output.write(report, console);
    } else {
      const auto file = open_output(output.file, is_standard_stream(output.file) ? "a" : "w");
      Console to_file(file.get());
      output.write(report, to_file);
    }
    return true;
  } catch (const std::system_error& error) {
    if (output.file.empty() && is_closed_pipe(error)) return true;
    complain(output.file.empty() ? error.what()
                                 : fmt::format("{} cannot be written: {}", output.file.string(),
                                               error.code().message()));
    return false;
  }
}

Report run_program(const ProfileOptions& options, const std::filesystem::path& jar) {
  Run run{options.command, jar, options.counters};
  // It outlives the folder, so that no signal can leave the folder behind.
  const Supervisor supervisor;
  const PrivateFolder folder;
  const Clock::time_point start = Clock::now();
  run.ending = Supervisor::run({run.command, tool_options(folder.path(), run.jar, run.counters),
                                options.format == Format::kJson && options.output.empty()});
  run.ms = in_ms(Clock::now() - start);
  return read_report(std::move(run), folder.path(), Supervisor::take_signals);
}

}  // namespace
}  // namespace profiling

int profile(const ProfileOptions& options, Console& console) {
  using namespace profiling;
  const std::vector<Output> outputs = outputs_of(options);
  const std::filesystem::path jar = agent_jar(options);
  check_outputs(files_of(outputs), options.command, jar);
  try {
    const Report report = run_program(options, jar);
    bool written = true;
    for (const Output& output : outputs) written &= write_output(output, report, console);
    const int exit_code = report.run.ending.exit_code;
    return written || exit_code != kExitOk ? exit_code : kExitFailed;
  } catch (const StartError& error) {
    const bool no_interpreter = error.code() == std::errc::executable_format_error;
    complain(fmt::format("{}{}", error.what(),
                         no_interpreter ? "; if it is a script, begin it with #!/bin/sh" : ""));
    return error.exit_code();
  }
}

}  // namespace offload::cli
