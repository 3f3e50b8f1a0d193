#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cli/system_tree.hpp"
#include "monitor/nvidia.hpp"
#include "native/fixtures.hpp"

namespace offload::test::top {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::SizeIs;

std::vector<std::string> split(const std::string& text, char separator = '\n') {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

class Top : public ::testing::Test {
 protected:
  [[nodiscard]] CommandResult run(std::vector<std::string> words,
                                  const Environment& environment = with_mock_nvml(1)) const {
    words.insert(words.begin(), {"top", "--root", tree.path()});
    return run_offload(words, environment);
  }

  /// The shell has the command as "$@".
  [[nodiscard]] std::vector<std::string> in_shell(const std::string& script) const {
    return {"bash", "-c", script, "bash", offload_program(), "top", "--root", tree.path()};
  }

  SystemTree tree;
};

TEST_F(Top, ShowsALineForEachCardAndThenTheProcesses) {
  tree.add_process(101, "java");
  tree.add_card(0, "amdgpu", {{"gpu_busy_percent", "0"}, {"mem_info_vram_used", "1048576"}});
  const CommandResult result = run({}, with_mock_nvml(2));
  EXPECT_EQ(result.code, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_EQ('\n' + result.out, R"(
GPU  CUDA  Name             Load     Memory MiB  Temp    Power W  Core/mem MHz  PCIe rx/tx MiB/s
  0   N/A  H100 80GB HBM3    87%  41000 / 81559  54 C  312 / 700   1980 / 2619     48000 / 12000
  1   N/A  GeForce GT 640M   N/A     100 / 2048  54 C        N/A           N/A               N/A
  2   N/A  AMD 1002:73BF      0%        1 / N/A   N/A        N/A           N/A               N/A

GPU  PID  Type              Load  Memory MiB  Process
  0  101  compute+graphics   N/A         512  java
  0  102  compute            N/A         N/A  N/A
  0  103  graphics           N/A           4  N/A
  1  N/A  N/A                N/A         N/A  N/A
)");
}

TEST_F(Top, JsonIsOneDocumentWithNullForWhatIsMissing) {
  const json reading =
      json::parse(run({"--json"}, with_mock_nvml(2, {{"MOCK_NVML_PROCESSES", "500"}})).out);
  EXPECT_EQ(reading.at("gpus").at(1), json::parse(R"({
    "index": 1, "cuda_index": null, "vendor": "NVIDIA", "name": "GeForce GT 640M",
    "uuid": "GPU-00000001-0000-0000-0000-000000000000", "pci_address": "0000:1b:00.0",
    "load_percent": null, "memory_used_bytes": 104857600, "memory_total_bytes": 2147483648,
    "temperature_celsius": 54, "power_watts": null, "power_limit_watts": null, "core_mhz": null,
    "memory_mhz": null, "pcie_rx_bytes_per_second": null, "pcie_tx_bytes_per_second": null,
    "processes": null})"));
  const json& processes = reading.at("gpus").at(0).at("processes");
  EXPECT_EQ(processes.size(), 503);
  EXPECT_EQ(processes.at(1), json::parse(R"({
    "pid": 102, "name": null, "type": "compute", "load_percent": null, "memory_bytes": null})"));
}

TEST_F(Top, ADriverThatIsTooOldForTheRuntimeStillGivesOrdinals) {
  const std::string both = fmt::format("{}:{}", (build_folder() / "lib/listing-driver").string(),
                                       mock_nvml_folder().string());
  const json reading =
      json::parse(run({"--json"}, with_mock_nvml(1, {{"LD_LIBRARY_PATH", both}})).out);
  EXPECT_EQ(reading.at("gpus").at(0).at("cuda_index"), 3);
}

TEST_F(Top, ALoopGivesJsonLinesWithRisingTimes) {
  const auto lines = split(run({"--json", "--loop-ms", "10", "-n", "3"}).out);
  ASSERT_THAT(lines, SizeIs(3));
  EXPECT_LT(json::parse(lines[0]).at("time"), json::parse(lines[2]).at("time"));
  EXPECT_EQ(json::parse(lines[1]).at("gpus").at(0).at("power_watts"), 312.25);
}

TEST_F(Top, CsvHasOneHeaderAndALineForEachCardAndReading) {
  const auto line = AllOf(
      MatchesRegex("20[0-9-]{8}T[0-9:]{8}[.][0-9]{3}Z,.*"),
      EndsWith(
          R"(Z,0,N/A,"NVIDIA","NVIDIA H100 80GB HBM3","GPU-00000000-0000-0000-0000-)"
          R"(000000000000","0000:1a:00.0",87.0,42991616000,85520809984,54.0,312.25,700.0,)"
          R"(1980,2619,50331648000,12582912000,"101 536870912 N/A|102 N/A N/A|103 4194304 N/A")"));
  EXPECT_THAT(split(run({"--csv", "--loop-ms=1", "--count=2"}).out),
              ElementsAre("time,index,cuda_index,vendor,name,uuid,pci_address,load_percent,"
                          "memory_used_bytes,memory_total_bytes,temperature_celsius,power_watts,"
                          "power_limit_watts,core_mhz,memory_mhz,pcie_rx_bytes_per_second,"
                          "pcie_tx_bytes_per_second,processes",
                          line, line));
}

TEST_F(Top, TakesALoopAsNvidiaSmiSpellsIt) {
  const std::vector<std::vector<std::string>> spellings{{"-l"},          {"--loop"},   {"-l", "2"},
                                                        {"-l2"},         {"-l", "08"}, {"--loop=2"},
                                                        {"-lms", "500"}, {"-LMS=500"}, {}};
  for (std::vector<std::string> words : spellings) {
    words.insert(words.end(), {"--json", "-n", "1"});
    const CommandResult result = run(words);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(split(result.out), SizeIs(1)) << words[0];
  }
}

TEST_F(Top, AnEmptyPeriodIsTheUsualOne) {
  ChildProcess child(in_shell(R"(exec timeout 1 "$@" --json -l '')"), with_mock_nvml(1));
  EXPECT_EQ(child.wait().code, 124) << "it was to be waiting for its second reading";
}

TEST_F(Top, ALoopInAFileAppendsPlainLines) {
  const std::string once = run({}).out;
  const std::string twice = run({"-lms", "1", "-n", "2"}).out;
  const std::size_t stamp = std::size("2030-01-01T00:00:00.000Z");
  EXPECT_EQ(twice.substr(stamp, once.size() + 1), once + '\n');
  EXPECT_EQ(twice.substr(2 * stamp + once.size() + 1), once);
}

TEST_F(Top, HostileNamesStayText) {
  tree.add_process(101, "\x1b[2J\n\"a\",|;\xff{}");
  tree.add_card(0, "amdgpu", {{"product_name", "=1+1\a"}});
  EXPECT_THAT(run({}).out, AllOf(HasSubstr("  ?[2J?\"a\",|;\uFFFD{}\n"), HasSubstr("=1+1? ")));
  EXPECT_THAT(split(run({"--csv"}).out),
              ElementsAre(::testing::_, HasSubstr(" ?[2J?\"\"a\"\",??\uFFFD{}|102 "),
                          HasSubstr(",\"'=1+1?\",")));
  EXPECT_EQ(json::parse(run({"--json"}).out).at("/gpus/0/processes/0/name"_json_pointer),
            "\x1b[2J\n\"a\",|;\uFFFD{}");
}

TEST_F(Top, WithNoGpuSaysWhyAndExitsWith3) {
  for (const auto& [start, cure] :
       {std::pair("0", "--gpus"), {"9", "modprobe"}, {"18", "reboot"}, {"999", "NVML error 999"}}) {
    const CommandResult result = run({"-l"}, with_mock_nvml(0, {{"MOCK_NVML_START", start}}));
    EXPECT_EQ(result.code, 3);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, AllOf(HasSubstr("no GPU was found"), HasSubstr(cure)));
  }
  const CommandResult result = run({"--json"}, with_mock_nvml(0));
  EXPECT_EQ(result.code, 3);
  EXPECT_EQ(json::parse(result.out).at("gpus"), json::array());
  EXPECT_THAT(json::parse(result.out).at("notes").at(0).get<std::string>(), HasSubstr("amdgpu"));
}

TEST_F(Top, SaysOnceWhatKeepsItFromSeeingMore) {
  tree.add_card(0, "i915");
  tree.link("proc/30/fdinfo", "fdinfo");
  const CommandResult result =
      run({"--csv", "-lms", "1", "-n", "3"}, with_mock_nvml(1, {{"MOCK_NVML_START", "18"}}));
  EXPECT_EQ(result.code, 0);
  EXPECT_THAT(split(result.out), SizeIs(4));
  EXPECT_THAT(split(result.err), ElementsAre(HasSubstr("reboot"), HasSubstr("run as root")));
}

TEST_F(Top, AClosedPipeEndsItQuietlyAndAFullDiskDoesNot) {
  const std::string piped = R"("$@" -lms 1 | head -1 >/dev/null; exit "${PIPESTATUS[0]}")";
  for (const auto& [script, code] :
       {std::pair(piped, 128 + SIGPIPE), {"trap '' PIPE;" + piped, 0}}) {
    const CommandResult result = ChildProcess(in_shell(script), with_mock_nvml(1)).wait();
    EXPECT_EQ(result.code, code);
    EXPECT_EQ(result.err, "");
  }
  const CommandResult full =
      ChildProcess(in_shell(R"("$@" -l >/dev/full)"), with_mock_nvml(1)).wait();
  EXPECT_EQ(full.code, 1);
  EXPECT_THAT(full.err, HasSubstr("No space left"));
}

TEST_F(Top, ALogOutlivesAnIgnoredHangUpAndEndsOnAWholeLine) {
  ChildProcess child(in_shell(R"(trap '' HUP; exec "$@" --json -lms 1)"),
                     with_mock_nvml(1, {{"MOCK_NVML_PROCESSES", "200"}}));
  ASSERT_TRUE(eventually([&] { return !child.out().empty(); }));
  kill(child.pid(), SIGHUP);
  const std::size_t lines = split(child.out()).size();
  ASSERT_TRUE(eventually([&] { return split(child.out()).size() > lines + 3; }));
  kill(child.pid(), SIGTERM);
  const CommandResult result = child.wait();
  EXPECT_EQ(result.code, 128 + SIGTERM);
  EXPECT_THAT(split(result.out), Each(EndsWith("\"notes\":[]}")));
}

/// nvidia-smi's answer for one card.
std::vector<std::string> ask_nvidia_smi(const std::string& uuid, const std::string& query) {
  const CommandResult result =
      ChildProcess({"nvidia-smi", "--id=" + uuid, query, "--format=csv,noheader,nounits"}).wait();
  EXPECT_EQ(result.code, 0) << result.out;
  return split(result.out);
}

TEST(TopOnAGpu, AgreesWithNvidiaSmi) {
  const std::unique_ptr<Platform> platform = cuda_platform();
  const std::vector<DeviceInfo> found = visible_devices(*platform);
  if (found.empty() || !monitor::nvidia_driver_release()) GTEST_SKIP() << "no GPU";
  const auto context = platform->open(found[0]);  // So that there is a process, and memory in use.

  const json cards = json::parse(run_offload({"top", "--json"}).out).at("gpus");
  const auto card =
      std::ranges::find_if(cards, [](const json& one) { return one.at("cuda_index") == 0; });
  ASSERT_NE(card, cards.end()) << cards;
  const std::string uuid = card->at("uuid");
  const auto fields =
      split(ask_nvidia_smi(uuid,
                           "--query-gpu=name,driver_version,index,memory.total,memory.used,"
                           "enforced.power.limit,temperature.gpu")
                .at(0),
            ',');
  EXPECT_EQ(card->at("name"), fields.at(0));
  EXPECT_EQ(' ' + monitor::nvidia_driver_release().value_or(""), fields.at(1));
  const auto expect_near = [&](const char* key, std::size_t field, double unit, double tolerance) {
    const json& value = card->at(key);
    ASSERT_EQ(value.is_null(), fields.at(field).starts_with(" [")) << key << fields.at(field);
    if (value.is_null()) return;
    EXPECT_NEAR(value.get<double>() / unit, std::stod(fields.at(field)), tolerance) << key;
  };
  expect_near("index", 2, 1, 0);
  expect_near("memory_total_bytes", 3, kMiB, 1);
  expect_near("memory_used_bytes", 4, kMiB, 32);
  expect_near("power_limit_watts", 5, 1, 0.01);
  expect_near("temperature_celsius", 6, 1, 5);

  // A context of top's own would be one more.
  const auto computing = [](const json& process) { return process.at("type") != "graphics"; };
  EXPECT_THAT(
      ask_nvidia_smi(uuid, "--query-compute-apps=pid"),
      SizeIs(std::count_if(card->at("processes").begin(), card->at("processes").end(), computing)));
  EXPECT_TRUE(monitor::nvidia_vitals(found[0].uuid).memory_used_bytes > 0U);
}

}  // namespace
}  // namespace offload::test::top
