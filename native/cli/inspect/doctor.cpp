#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/inspect/findings.hpp"
#include "cli/inspect/host_checks.hpp"
#include "cli/inspect/trials.hpp"
#include "device/chips.hpp"
#include "device/cuda_errors.hpp"
#include "device/driver_functions.hpp"
#include "device/survey.hpp"
#include "monitor/nvidia.hpp"
#include "monitor/nvml.hpp"
#include "profile/cupti_library.hpp"
#include "runtime/device_choice.hpp"
#include "sort/standalone_sorts.hpp"

namespace offload::cli {
namespace {

Outcome needs(std::string_view what) { return {Status::kSkipped, fmt::format("needs {}", what)}; }

/// The platform's problem, if it has this reason.
std::optional<Outcome> failure_of(const Survey& survey, Reason reason) {
  if (!survey.problem || survey.problem->reason() != reason) return std::nullopt;
  return Outcome{Status::kFailed, survey.problem->what()};
}

Outcome check_driver(const Survey& survey) {
  if (auto failure = failure_of(survey, Reason::kNoDriver)) return *failure;
  const auto release = monitor::nvidia_driver_release();
  return {Status::kOk, release ? "NVIDIA driver " + *release : "a driver is installed"};
}

Outcome check_driver_version(const Survey& survey, Platform& platform) {
  if (auto failure = failure_of(survey, Reason::kOldDriver)) return *failure;
  if (!survey.problem && !platform.missing_functions().empty()) {
    const std::string names = fmt::to_string(fmt::join(platform.missing_functions(), ", "));
    return {Status::kFailed, lack_of_function(names).what()};
  }
  if (!survey.driver) return {Status::kOk, "the runtime accepts the driver"};
  return {Status::kOk,
          fmt::format("the driver supports CUDA {}, and this build uses {}",
                      version_text(survey.driver->cuda_version()), version_text(CUDART_VERSION))};
}

Outcome check_devices(const Survey& survey) {
  if (survey.problem && survey.problem->reason() != Reason::kOldDriver) {
    return {Status::kFailed, survey.problem->what()};
  }
  if (survey.cards.empty()) return needs("a newer driver");
  std::vector<std::string> cards;
  cards.reserve(survey.cards.size());
  for (const DeviceInfo& card : survey.cards) {
    cards.push_back(fmt::format("GPU {}: {}", card.index, card.name));
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the driver reads the environment the same way.
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::string narrowing =
      visible == nullptr ? "" : fmt::format(" (CUDA_VISIBLE_DEVICES=\"{}\")", visible);
  return {Status::kOk, fmt::format("{}{}", fmt::join(cards, ", "), narrowing)};
}

/// Returns the cards that gpu.devices allows. The others may belong to other processes.
std::vector<DeviceInfo> allowed_cards(const Survey& survey, const Jvm& jvm, Outcome& devices) {
  const auto list = jvm.settings.find("gpu.devices");
  if (list == jvm.settings.end() || survey.cards.empty()) return survey.cards;
  try {
    return chosen_devices(survey.cards, list->second);
  } catch (const DeviceError& refusal) {
    devices = {Status::kFailed, refusal.what()};
    return {};
  }
}

void check_card(const Survey& survey, const DeviceInfo& card, Platform& platform, bool can_compile,
                Findings& findings) {
  // With no cache, so that the kernel is really compiled.
  StandaloneSorts trial({.mode = Mode::kEnforce, .kernel_cache = ""}, CpuSort::kVqsort,
                        narrowed_to(platform, card));
  const auto known = survey.problem_of(card);
  const std::optional<Decision> problem = known ? known->decision() : trial.engine().warm_up();
  const bool has_code = !problem || problem->reason != Reason::kUnsupportedDevice;
  findings.add("code",
               has_code ? Outcome{Status::kOk, "this build has code for compute capability " +
                                                   compute_capability(card)}
                        : Outcome{Status::kFailed, problem->problem},
               card.index);

  const Outcome sort = !has_code ? needs("code for the GPU")
                       : known   ? needs("a driver that works with this build")
                       : problem ? Outcome{Status::kFailed, problem->problem}
                                 : try_sort(trial.engine());
  const bool sorts = findings.add("sort", sort, card.index);
  findings.add("kernel",
               !sorts         ? needs("a GPU that sorts")
               : !can_compile ? needs("NVRTC")
                              : try_kernel(trial.runtime()),
               card.index);
}

Outcome check_nvml() {
  const std::string& problem = monitor::Nvml::installed().problem();
  if (problem.empty()) return {Status::kOk, "offload top can read the cards"};
  return {Status::kWarning, problem};
}

Outcome check_cupti() {
  try {
    profile::open_cupti();
    return {Status::kOk, "offload profile can watch kernels"};
  } catch (const std::runtime_error& error) {
    return {Status::kWarning, error.what()};
  }
}

}  // namespace

int doctor(const DoctorOptions& options, Console& console, Platform& platform) {
  Findings findings(options.format, console);
  std::optional<Jvm> jvm = options.jvm;
  findings.add("jdk", check_jdk(jvm));
  findings.add("temp-folder", check_temp_folder(jvm.value_or(Jvm())));
  findings.add("cache-folder", check_cache_folder(jvm.value_or(Jvm())));
  const bool can_compile = findings.add("nvrtc", try_compiler(platform.compiler()));

  const Survey survey(platform);
  const bool driver = findings.add("driver", check_driver(survey));
  findings.add("driver-version",
               driver ? check_driver_version(survey, platform) : needs("a driver"));
  Outcome devices = driver ? check_devices(survey) : needs("a driver");
  const std::vector<DeviceInfo> cards = allowed_cards(survey, jvm.value_or(Jvm()), devices);
  findings.add("devices", devices);
  for (const DeviceInfo& card : cards) check_card(survey, card, platform, can_compile, findings);
  if (cards.empty()) {
    for (const char* check : {"code", "sort", "kernel"}) findings.add(check, needs("a GPU"));
  }

  findings.add("nvml", driver ? check_nvml() : needs("a driver"));
  findings.add("cupti", check_cupti());
  findings.add("page-watch", check_page_watch(jvm.value_or(Jvm())));
  findings.add("settings", check_settings(jvm.value_or(Jvm())));
  return findings.finish();
}

}  // namespace offload::cli
