#include <fmt/format.h>

#include <regex>
#include <set>

#include "cli/inspection.hpp"
#include "device/cuda_errors.hpp"
#include "device/nvrtc_compiler.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

bool in_troubleshooting_page(const std::string& message) {
  const std::string text = troubleshooting_page().front().text;
  std::istringstream page(text.substr(text.find("## Messages")));
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| ")) continue;
    // The phrases are in the first column, between backticks.
    std::istringstream column(line.substr(0, line.find('|', 1)));
    for (std::string gap, phrase; std::getline(std::getline(column, gap, '`'), phrase, '`');) {
      if (message.find(phrase) != std::string::npos) return true;
    }
  }
  return false;
}

/// "status: detail" by check, as in "sort" or "sort 0".
using Checks = std::map<std::string, std::string>;

/// Also tests what holds for every report.
Checks checks_of(const CommandResult& result) {
  const json report = json::parse(result.out);
  Checks checks;
  bool failed = false;
  for (const json& check : report.at("checks")) {
    const std::string status = check.at("status");
    const std::string detail = check.at("detail");
    const json& device = check.at("device");
    const std::string name = check.at("check");
    checks[device.is_null() ? name : fmt::format("{} {}", name, device.dump())] =
        fmt::format("{}: {}", status, detail);
    failed = failed || status == "failed";
    if (status == "failed" || status == "warning") {
      EXPECT_THAT(detail, HasSubstr("; ")) << "it has no cure";
      EXPECT_TRUE(in_troubleshooting_page(detail)) << detail;
    }
  }
  EXPECT_EQ(report.at("ok"), !failed);
  EXPECT_EQ(result.code, failed ? 1 : 0);
  return checks;
}

auto fails_with(const std::string& cause, const std::string& cure) {
  return AllOf(StartsWith("failed: "), HasSubstr(cause), HasSubstr(cure));
}

/// The host test device, with a say in what it lists and compiles. Unless `compiles` is set, its
/// compiler is missing, which keeps the tests quick.
class Patient final : public Platform, KernelCompiler {
 public:
  explicit Patient(std::unique_ptr<Platform> platform = host_platform())
      : platform_(std::move(platform)) {}

  std::vector<DeviceInfo> devices() override {
    if (start_failure != cudaSuccess) throw start_error(start_failure, 13000, 13000);
    return platform_->devices();
  }
  std::unique_ptr<Device> open(const DeviceInfo& card) override { return platform_->open(card); }
  KernelCompiler& compiler() override { return *this; }
  std::vector<std::string> missing_functions() override { return lacks; }

  Checks examine(const cli::Jvm& jvm = {.version = "17", .kernel_cache = ""}) {
    return checks_of(run_on(*this, cli::doctor, {cli::Format::kJson, jvm}));
  }

  cudaError_t start_failure = cudaSuccess;
  std::vector<std::string> lacks;
  /// What is compiled in place of a source.
  std::function<std::string(const std::string&)> compiles;

 private:
  std::string identity(const DeviceInfo& /*card*/, Arithmetic /*arithmetic*/) override {
    if (!compiles) open_nvrtc(std::array{library_at("/nowhere/libnvrtc.so")});
    return "NVRTC 1.0";
  }
  std::string origin() override { return "/somewhere/libnvrtc.so"; }
  Image compile(const std::string& source, std::span<const KernelHeader> headers,
                const DeviceInfo& card, Arithmetic arithmetic, CompileBudget budget) override {
    return platform_->compiler().compile(compiles(source), headers, card, arithmetic, budget);
  }

  const std::unique_ptr<Platform> platform_;
};

bool host_device_compiles() {
  return ChildProcess({"sh", "-c", "command -v g++"}).wait().code == 0;
}

TEST(Doctor, FailsADriverThatLacksAFunction) {
  Patient patient;
  patient.lacks = {"cuFuncLoad", "cuKernelGetFunction"};
  EXPECT_THAT(patient.examine()["driver-version"],
              fails_with("lacks cuFuncLoad, cuKernelGetFunction", "update the driver"));
}

TEST(Doctor, RunsASortAndAKernelOnTheDevice) {
  if (!host_device_compiles()) GTEST_SKIP() << "no g++";
  std::atomic<int> kernels = 0;
  Faults faults;
  Patient patient(with_faults(host_platform({.on_kernel = [&](int) { ++kernels; }}), faults));
  patient.compiles = std::identity();
  Checks checks = patient.examine();
  for (const char* check : {"jdk", "temp-folder", "cache-folder", "nvrtc", "driver",
                            "driver-version", "devices", "code 0", "sort 0", "kernel 0"}) {
    EXPECT_THAT(checks[check], StartsWith("ok: ")) << check;
  }
  EXPECT_EQ(checks["nvrtc"], "ok: NVRTC 1.0 compiles kernels; it is /somewhere/libnvrtc.so");
  EXPECT_THAT(checks["settings"], AllOf(StartsWith("note: "), HasSubstr("-Dgpu.enable")));
  EXPECT_GE(kernels, 1);
  EXPECT_GT(faults.bytes_down, 4'000'000 + 256 * 256 * 4);
}

TEST(Doctor, NoticesWrongResults) {
  Faults faults;
  faults.loses_uploads = true;
  EXPECT_THAT(Patient(with_faults(host_platform(), faults)).examine()["sort 0"],
              fails_with("wrong result", "do not use this card"));
  if (!host_device_compiles()) GTEST_SKIP() << "no g++";
  Patient patient;
  patient.compiles = [](const std::string& source) {
    return std::regex_replace(source, std::regex("\\+ at;"), "- at;");
  };
  EXPECT_THAT(patient.examine()["kernel 0"], fails_with("wrong result", "do not use this card"));
}

TEST(Doctor, SortsWithoutAWorkingCompiler) {
  Patient patient;
  Checks checks = patient.examine();
  EXPECT_THAT(checks["nvrtc"], fails_with("could not be loaded", "CUDA_HOME"));
  EXPECT_THAT(checks["nvrtc"], HasSubstr("the jar with the classifier nvrtc"));
  EXPECT_THAT(checks["sort 0"], StartsWith("ok: "));
  EXPECT_EQ(checks["kernel 0"], "skipped: needs NVRTC");
  patient.compiles = [](const std::string&) -> std::string { throw CompileError(true, "a\nb"); };
  EXPECT_THAT(patient.examine()["nvrtc"], fails_with("(a b)", "libnvrtc-builtins"));
}

TEST(Doctor, TellsEachCardsTroubleApart) {
  Faults faults;
  faults.fail_from(2);
  const auto on_open = [](const DeviceInfo& card) {
    constexpr std::array kErrors{cudaErrorInvalidDeviceFunction, cudaErrorMemoryAllocation,
                                 cudaErrorDevicesUnavailable};
    const auto index = static_cast<std::size_t>(card.index);
    if (index < kErrors.size()) throw start_error(kErrors.at(index), 13000, 13000);
  };
  Checks checks =
      Patient(with_faults(host_platform({.devices = 5, .on_open = on_open}), faults, 3)).examine();
  EXPECT_THAT(checks["code 0"], fails_with("invalid device function", "OFFLOAD_CUDA_ARCH=all"));
  EXPECT_THAT(checks["sort 0"], StartsWith("skipped: "));
  EXPECT_THAT(checks["sort 1"], fails_with("no room for a CUDA context", "nvidia-smi"));
  EXPECT_THAT(checks["sort 2"], fails_with("could not start", "exclusive mode"));
  EXPECT_THAT(checks["sort 3"], fails_with("injected fault", "dmesg"));
  EXPECT_EQ(checks["kernel 3"], "skipped: needs a GPU that sorts");
  EXPECT_THAT(checks["sort 4"], StartsWith("ok: "));
}

TEST(Doctor, SaysWhyThereIsNoDevice) {
  Patient patient;
  patient.start_failure = cudaErrorNoDevice;
  EXPECT_THAT(patient.examine()["devices"], fails_with("GPU", "nvidia-smi"));
  patient.start_failure = cudaErrorSystemDriverMismatch;
  EXPECT_THAT(patient.examine()["devices"], fails_with("803", "reboot"));
}

TEST(Doctor, OpensOnlyTheCardsThatGpuDevicesAllows) {
  std::set<int> opened;
  Patient patient(host_platform(
      {.devices = 3, .on_open = [&](const DeviceInfo& card) { opened.insert(card.index); }}));
  const auto with = [&](const char* list) {
    return patient.examine(
        {.version = "17", .kernel_cache = "", .settings = {{"gpu.devices", list}}});
  };
  EXPECT_THAT(with("None")["devices"], fails_with("gpu.devices is none", "name a GPU"));
  EXPECT_THAT(with("1,7")["devices"], fails_with("7 names no visible GPU", "indices or UUIDs"));
  EXPECT_THAT(with("2")["sort 2"], StartsWith("ok: "));
  EXPECT_EQ(opened, std::set{2});
}

/// With a card that does not start, so that nothing else takes time.
std::string host_check(const char* check, const cli::Jvm& jvm) {
  return Patient(host_platform({.devices = 1,
                                .on_open =
                                    [](const DeviceInfo&) {
                                      throw start_error(cudaErrorNoDevice, 13000, 13000);
                                    }}))
      .examine(jvm)[check];
}

TEST(Doctor, KnowsTheRangeOfJdks) {
  const auto jdk = [](const char* version) { return host_check("jdk", {version, "/jdk"}); };
  EXPECT_THAT(jdk("1.8.0_402"), fails_with("1.8.0_402 in /jdk", "JDK 17 or later"));
  EXPECT_THAT(jdk("16.0.2"), StartsWith("failed: "));
  EXPECT_EQ(jdk("17.0.15"), "ok: JDK 17.0.15 in /jdk");
  EXPECT_EQ(jdk("25"), "ok: JDK 25 in /jdk");
  EXPECT_THAT(jdk("26-ea"), AllOf(StartsWith("note: "), HasSubstr("self-test")));
}

TEST(Doctor, TriesTheTempFolderAndLeavesNothing) {
  const ScratchFolder folder;
  EXPECT_THAT(host_check("temp-folder", {.temp_folder = folder.path()}), StartsWith("ok: "));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_THAT(host_check("temp-folder", {.temp_folder = folder / "нет"}),
              fails_with("нет (No such file", "java.io.tmpdir"));
  EXPECT_THAT(host_check("temp-folder", {.temp_folder = folder / "нет", .library = "a.so"}),
              StartsWith("ok: not needed"));
}

TEST(Doctor, TriesTheCacheFolderAndMakesNone) {
  const ScratchFolder folder;
  const auto cache = [](const fs::path& path) {
    return host_check("cache-folder", {.kernel_cache = path});
  };
  EXPECT_THAT(cache(folder.path()), HasSubstr("is private and writable"));
  EXPECT_THAT(cache(folder / "a/b"), HasSubstr("can be made"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  write_file(folder / "file", "");
  EXPECT_THAT(cache(folder / "file/b"), fails_with("Not a directory", "gpu.cache"));
  fs::permissions(folder.path(), fs::perms::group_write, fs::perm_options::add);
  EXPECT_THAT(cache(folder.path()), fails_with("may write to it", "chmod go-w"));
}

/// Runs bin/offload with the listing driver, and a shell script for its java.
class DoctorCommand : public ::testing::Test {
 protected:
  void java_does(const std::string& script) {
    fs::create_directories(java_.parent_path());
    write_file(java_, "#!/bin/sh\n" + script);
    fs::permissions(java_, fs::perms::owner_all);
  }

  void java_has(const std::string& properties) {
    java_does("printf 'Property settings:\\n    java.version = 21.0.1\\n" + properties + "' >&2");
  }

  [[nodiscard]] Environment environment(Environment more = {}) const {
    more.merge(with_listing_driver());
    more.emplace("JAVA_HOME", folder_ / "a $jdk");
    return more;
  }

  [[nodiscard]] Checks examine(const Environment& more = {}) const {
    return checks_of(run_offload({"doctor", "--json"}, environment(more)));
  }

  const ScratchFolder folder_;
  const fs::path java_ = folder_ / "a $jdk/bin/java";
};

TEST_F(DoctorCommand, AnOldDriverDoesNotHideThatACardIsTooOld) {
  Checks checks = examine();
  EXPECT_THAT(checks["driver"], StartsWith("ok: "));
  EXPECT_THAT(checks["driver-version"], fails_with("CUDA error 35", "update the driver"));
  EXPECT_THAT(checks["devices"], StartsWith("ok: GPU 0: GeForce GT 640M, GPU 1: "));
  EXPECT_THAT(checks["code 0"], fails_with("3.0 is too old", "invalid device function"));
  EXPECT_THAT(checks["sort 4"], StartsWith("skipped: "));
  EXPECT_THAT(checks["jdk"], fails_with("no java was found", "JAVA_HOME"));
  EXPECT_THAT(checks["page-watch"], ::testing::ContainsRegex("^(ok|note): .*stay on the card"));
  EXPECT_THAT(checks["cupti"], ::testing::ContainsRegex("^(ok|warning): "));

  const CommandResult text = run_offload({"doctor"}, environment());
  EXPECT_EQ(text.code, 1);
  EXPECT_THAT(text.out, AllOf(HasSubstr("\nfailed   code, GPU 0     this build has no code"),
                              HasSubstr(" checks failed."), Not(HasSubstr("\x1b"))));
}

TEST_F(DoctorCommand, AsksTheJavaOfJavaHomeOrElseOfThePath) {
  java_has("    java.io.tmpdir = /no such\\n    gpu.cache =  OFF \\n");
  Checks checks = examine({{"JAVA_HOME", ""}, {"PATH", java_.parent_path()}});
  EXPECT_THAT(checks["jdk"], StartsWith("ok: JDK 21.0.1"));
  EXPECT_THAT(checks["temp-folder"], fails_with("from /no such (", "java.io.tmpdir"));
  EXPECT_THAT(checks["cache-folder"], HasSubstr("gpu.cache is off"));

  java_does("echo Unrecognized option; exit 1");
  checks = examine({{"HOME", ""}, {"XDG_CACHE_HOME", ""}, {"TMPDIR", "/no such"}});
  EXPECT_THAT(checks["jdk"], fails_with("(Unrecognized option)", "JAVA_TOOL_OPTIONS"));
  EXPECT_THAT(checks["temp-folder"], HasSubstr("/tmp "));
  EXPECT_THAT(checks["cache-folder"], StartsWith("warning: there is no folder"));
}

TEST_F(DoctorCommand, LooksAtTheSettingsThatJavaWasGiven) {
  const auto settings = [&](const std::string& properties) {
    java_has(properties);
    return examine()["settings"];
  };
  EXPECT_THAT(settings("    gpu.disable = all\\n"),
              AllOf(StartsWith("warning: "), HasSubstr("-Dgpu.disable=all")));
  EXPECT_THAT(settings("    com.ibm.gpu.disable = \\n"), StartsWith("warning: "));
  EXPECT_THAT(settings("    gpu.enable = sort\\n    gpu.memory = 1k\\n"),
              AllOf(StartsWith("note: this JVM has -Dgpu.enable=sort -Dgpu.memory=1k; "),
                    HasSubstr("low cap"), Not(HasSubstr("nothing runs"))));
  EXPECT_THAT(settings("    gpu.library = /nope.so\\n"),
              fails_with("/nope.so is not a file", "unset it"));
}

TEST_F(DoctorCommand, GivesTheCureForNvmlThatTopGives) {
  const std::string both =
      fmt::format("{0}/lib/listing-driver:{0}/lib/mock-nvml", build_folder().string());
  EXPECT_THAT(examine({{"LD_LIBRARY_PATH", both}, {"MOCK_NVML_START", "18"}})["nvml"],
              AllOf(StartsWith("warning: "), HasSubstr("reboot")));
}

TEST_F(DoctorCommand, NoticesNoexecAndReadOnlyMounts) {
  const fs::path temp = folder_ / "temp";
  fs::create_directory(temp);
  java_has("    java.io.tmpdir = " + temp.string() + "\\n");
  for (const auto& [option, cause] : {std::pair("noexec", "noexec"), {"ro", "Read-only"}}) {
    // The mount is private to the child, and ends with it.
    const CommandResult result =
        ChildProcess({"sh", "-c", R"(exec unshare -Urm sh -c "$0" "$@")",
                      R"(mount -t tmpfs -o "$0" none "$1" && exec "$2" doctor --json)", option,
                      temp, offload_program()},
                     environment())
            .wait();
    if (result.out.empty() && result.code < 128) GTEST_SKIP() << "cannot mount: " << result.err;
    EXPECT_THAT(checks_of(result)["temp-folder"], fails_with(cause, "java.io.tmpdir"));
  }
}

TEST(Doctor, WithNoDriverSkipsWhatNeedsOne) {
  if (host_has_driver()) GTEST_SKIP() << "this host has a driver";
  Checks checks = checks_of(run_offload({"doctor", "--json"}));
  EXPECT_THAT(checks["driver"], fails_with("no NVIDIA driver", "install it"));
  for (const char* check : {"driver-version", "devices", "code", "sort", "kernel", "nvml"}) {
    EXPECT_THAT(checks[check], StartsWith("skipped: needs a ")) << check;
  }
}

TEST(Doctor, PassesOnARealGpuAndFindsWhatIsDoneToIt) {
  if (devices().empty()) GTEST_SKIP() << "no GPU";
  const auto examine = [](const Environment& environment) {
    return checks_of(run_offload({"doctor", "--json"}, environment));
  };
  Checks checks = examine({});
  for (const char* check : {"driver", "driver-version", "devices", "code 0", "sort 0"}) {
    EXPECT_THAT(checks[check], StartsWith("ok: ")) << check;
  }
  EXPECT_THAT(checks["kernel 0"], StartsWith(checks["nvrtc"].starts_with("ok") ? "ok" : "skipped"));
  EXPECT_THAT(examine({{"CUDA_VISIBLE_DEVICES", "-1"}})["devices"],
              fails_with("CUDA_VISIBLE_DEVICES=\"-1\"", "unset it"));
  // The first makes the driver ignore the cubins, and the second the PTX.
  EXPECT_THAT(examine({{"CUDA_FORCE_PTX_JIT", "1"}, {"CUDA_DISABLE_PTX_JIT", "1"}})["code 0"],
              fails_with("no code for the GPU", "OFFLOAD_CUDA_ARCH"));
}

}  // namespace
}  // namespace offload::test
