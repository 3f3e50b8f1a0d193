#include <cuda_runtime_api.h>

#include "cli/inspection.hpp"
#include "cli/system_tree.hpp"
#include "device/chips.hpp"
#include "support/faulty_platform.hpp"

namespace offload::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

json listed_cards(const CommandResult& result) {
  EXPECT_EQ(result.code, 0) << result.err;
  return json::parse(result.out).at("devices");
}

json cards_of_listing_driver() {
  return listed_cards(run_offload({"devices", "--json"}, with_listing_driver()));
}

void expect_facts(const json& card, const json& expected) {
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(card.at(key), value) << key;
}

TEST(Devices, CountsCoresFromKeplerOnAndGuessesNone) {
  const json cards = cards_of_listing_driver();
  const auto column = [&](const char* key) {
    json values;
    for (const json& card : cards) values.push_back(card.at(key));
    return values.dump();
  };
  EXPECT_EQ(column("compute_capability"), R"(["3.0","5.2","6.1","9.0","42.0"])");
  EXPECT_EQ(column("architecture"), R"(["Kepler","Maxwell","Pascal","Hopper",null])");
  EXPECT_EQ(column("multiprocessors"), "[2,8,15,132,7]");
  EXPECT_EQ(column("cores_per_multiprocessor"), "[192,128,128,128,null]");
  EXPECT_EQ(column("cores"), "[384,1024,1920,16896,null]");
  EXPECT_EQ(column("peak_bytes_per_second"),
            "[28800000000,112160000000,256256000000,3352320000000,null]");
  EXPECT_EQ(column("memory_clock_khz"), "[900000,3505000,4004000,2619000,null]");
  EXPECT_EQ(column("memory_bus_bits"), "[128,128,256,5120,null]");
  EXPECT_EQ(column("peer_access"), "[[],[2],[],[],[]]");
  EXPECT_EQ(column("compute_mode"),
            R"(["default","exclusive-thread","prohibited","exclusive-process",null])");
}

TEST(Devices, ReadsEachFactFromItsOwnAttribute) {
  expect_facts(cards_of_listing_driver().at(0), json::parse(R"({
      "index": 0, "name": "GeForce GT 640M", "uuid": "GPU-00000003-0000-0000-0000-000000000000",
      "driver_cuda_version": "10.1", "memory_bytes": 2147483648, "memory_clock_khz": 900000,
      "memory_bus_bits": 128, "core_clock_khz": 1013, "l2_cache_bytes": 1038,
      "constant_memory_bytes": 1009, "shared_bytes_per_block": 1008,
      "shared_bytes_per_multiprocessor": 1081, "registers_per_block": 1012, "warp_size": 1010,
      "max_threads_per_multiprocessor": 1039, "max_threads_per_block": 1001,
      "max_block": [1002, 1003, 1004], "max_grid": [1005, 1006, 1007], "max_texture_1d": 1021,
      "max_texture_2d": [1022, 1023], "max_texture_3d": [1024, 1025, 1026],
      "max_layered_texture_1d": [1042, 1043], "max_layered_texture_2d": [1027, 1028, 1029],
      "max_pitch_bytes": 1011, "texture_alignment_bytes": 1014, "surface_alignment_bytes": 1030,
      "copy_engines": 1040, "ecc_enabled": false, "managed_memory": true,
      "cooperative_multi_device_launch": null, "pci_id": "041a:409:40a.0", "pcie_lanes": null,
      "sort_thresholds": null})"));
}

TEST(Devices, TakesTheLinkFromTheNvmlCardOfTheSameUuid) {
  Environment both = with_listing_driver();
  both["LD_LIBRARY_PATH"].append(":").append(mock_nvml_folder());
  const json cards = listed_cards(run_offload({"devices", "--json"}, both));
  expect_facts(cards.at(3), {{"driver_release", "580.1.02"},
                             {"pcie_generation", 1},
                             {"pcie_max_generation", 5},
                             {"pcie_lanes", 8},
                             {"pcie_max_lanes", 16}});
  EXPECT_EQ(cards.at(0).at("pcie_max_lanes"), nullptr);
}

TEST(Devices, ListsACardThatIsTooOldAsSuch) {
  const json card = cards_of_listing_driver().at(0);
  EXPECT_EQ(card.at("support"), "too-old");
  EXPECT_THAT(card.at("problem").get<std::string>(), HasSubstr("3.0 is too old for this build"));

  const CommandResult text = run_offload({"devices"}, with_listing_driver());
  EXPECT_EQ(text.code, 0);
  EXPECT_THAT(text.out,
              AllOf(HasSubstr("GPU 0: GeForce GT 640M\n  Cannot be used: "),
                    HasSubstr(" no: too old for this build\n"), ContainsRegex("cores +384\n"),
                    ContainsRegex("CUDA cores +unknown\n"), ContainsRegex("bandwidth +28.8 GB/s"),
                    ContainsRegex("block +1002 x 1003 x 1004\n"), ContainsRegex("lanes now +N/A"),
                    HasSubstr("GPU 4: Unknown \"?[2J\uFFFD\n"), Not(HasSubstr("\x1b"))));
}

TEST(Devices, AClosedPipeEndsItQuietlyWhereTheSignalIsIgnored) {
  // The pipe's only reader has ended before the command starts.
  const CommandResult result =
      ChildProcess({"bash", "-c", R"(trap '' PIPE; exec > >(:); wait $!; exec "$0" devices)",
                    offload_program()},
                   with_listing_driver())
          .wait();
  EXPECT_EQ(result.code, 128 + SIGPIPE);
  EXPECT_EQ(result.err, "");
}

TEST(Devices, WithNoDriverSaysWhyAndExitsWith3) {
  if (host_has_driver()) GTEST_SKIP() << "this host has a driver";
  const CommandResult text = run_offload({"devices"});
  EXPECT_EQ(text.code, 3);
  EXPECT_EQ(text.out, "");
  EXPECT_THAT(text.err, HasSubstr("no NVIDIA driver was found"));
  const CommandResult report = run_offload({"devices", "--json"});
  EXPECT_EQ(report.code, 3);
  EXPECT_EQ(json::parse(report.out).at("devices"), json::array());
  EXPECT_THAT(report.out, HasSubstr(R"("problem": "no NVIDIA driver was found)"));
}

DeviceInfo card_with(int architecture) {
  return {.name = {}, .compute_major = architecture / 10, .compute_minor = architecture % 10};
}

TEST(Chips, DifferWithinAMajorVersion) {
  const std::map<int, int> cores{{37, 192},  {60, 64},   {70, 64},   {75, 64},   {80, 64},
                                 {86, 128},  {89, 128},  {100, 128}, {103, 128}, {107, 128},
                                 {110, 128}, {120, 128}, {121, 128}};
  for (const auto& [architecture, count] : cores) {
    EXPECT_EQ(chip_of(card_with(architecture)).value_or(Chip{}).cores_per_multiprocessor, count);
  }
  for (const int unknown : {21, 91, 130}) EXPECT_FALSE(chip_of(card_with(unknown)));
}

TEST(Support, FollowsMajorVersionsAndPtx) {
  const kernels::Architectures machine_code{{86}, false};
  EXPECT_EQ(support_for(card_with(80), machine_code), Support::kTooOld);
  EXPECT_EQ(support_for(card_with(86), machine_code), Support::kSupported);
  EXPECT_EQ(support_for(card_with(89), machine_code), Support::kSupported);
  EXPECT_EQ(support_for(card_with(90), machine_code), Support::kNoCode);
  const kernels::Architectures with_ptx{{75, 100, 120}, true};
  EXPECT_EQ(support_for(card_with(70), with_ptx), Support::kTooOld);
  EXPECT_EQ(support_for(card_with(110), with_ptx), Support::kNoCode);
  EXPECT_EQ(support_for(card_with(130), with_ptx), Support::kSupported);
}

TEST(Devices, MeasuresEachCardAndListsThoseThatFail) {
  Faults faults;
  faults.fail_from(5);
  // Too small for the larger sorts of a calibration, which keeps this quick.
  const auto platform =
      with_faults(host_platform({.devices = 3,
                                 .memory_bytes = 3 << 20,
                                 .on_open =
                                     [](const DeviceInfo& card) {
                                       if (card.index == 0)
                                         throw DeviceError(Reason::kNoDevice, "held");
                                     }}),
                  faults, 1);
  const json cards = listed_cards(run_on(*platform, cli::devices, {cli::Format::kJson}));
  expect_facts(cards.at(0), {{"problem", "host test device: held"}, {"sort_thresholds", nullptr}});
  expect_facts(cards.at(1), {{"problem", "injected fault"}, {"sort_thresholds", nullptr}});
  EXPECT_EQ(cards.at(2).at("problem"), nullptr);
  for (const char* rival : {"jdk_17_to_21", "jdk_22_and_later", "cpp"}) {
    EXPECT_EQ(cards.at(2).at("sort_thresholds").at(rival).size(), 7);
  }
  EXPECT_THAT(run_on(*platform, cli::devices, {}).out,
              ContainsRegex("int +long +float +double +short +char +byte\n"
                            "  Arrays.sort, JDK 17 to 21( +([0-9]+|never)){7}\n"));
}

TEST(Devices, GivesNoThresholdsThatItCouldNotMeasure) {
  const auto platform = host_platform({.refuses_pinning = true});
  const json card = listed_cards(run_on(*platform, cli::devices, {cli::Format::kJson})).at(0);
  EXPECT_EQ(card.at("sort_thresholds"), nullptr);
  EXPECT_TRUE(card.at("problem").is_string());
}

TEST(Devices, StartsNoCardWithoutThresholds) {
  const auto platform = host_platform({.on_open = [](const DeviceInfo&) { ADD_FAILURE(); }});
  EXPECT_THAT(run_on(*platform, cli::devices, {.thresholds = false}).out,
              HasSubstr("GPU 0: host test device\n"));
}

TEST(Devices, AgreesWithTheRuntimeOnARealGpu) {
  if (devices().empty()) GTEST_SKIP() << "no GPU";
  const json card = listed_cards(run_offload({"devices", "--json"})).at(0);
  cudaDeviceProp known{};
  ASSERT_EQ(cudaGetDeviceProperties(&known, 0), cudaSuccess);
  expect_facts(card, {{"name", std::data(known.name)},
                      {"support", "supported"},
                      {"problem", nullptr},
                      {"memory_bytes", known.totalGlobalMem},
                      {"l2_cache_bytes", known.l2CacheSize},
                      {"max_grid", known.maxGridSize},
                      {"max_texture_3d", known.maxTexture3D},
                      {"max_layered_texture_2d", known.maxTexture2DLayered},
                      {"max_pitch_bytes", known.memPitch},
                      {"copy_engines", known.asyncEngineCount},
                      {"ecc_enabled", known.ECCEnabled != 0},
                      {"integrated", known.integrated != 0},
                      {"maps_host_memory", known.canMapHostMemory != 0},
                      {"unified_addressing", known.unifiedAddressing != 0},
                      {"managed_memory", known.managedMemory != 0},
                      {"compute_preemption", known.computePreemptionSupported != 0},
                      {"cooperative_launch", known.cooperativeLaunch != 0}});
  EXPECT_GT(card.at("peak_bytes_per_second").get<double>(), 1e10);
  EXPECT_TRUE(card.at("sort_thresholds").at("jdk_17_to_21").at("int").is_number());
  EXPECT_EQ(run_offload({"devices"}, {{"CUDA_VISIBLE_DEVICES", ""}}).code, 3);
}

}  // namespace
}  // namespace offload::test
