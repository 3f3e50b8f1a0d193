#include "profile/recorder.hpp"

#include <future>

#include "device/assembler_report.hpp"
#include "native/fixtures.hpp"
#include "profile/kernel_facts.hpp"
#include "profile/records_json.hpp"
#include "support/scratch_folder.hpp"
#include "support/scripted_instruments.hpp"

namespace offload::profile {
namespace {

using std::chrono::milliseconds;

class Recording : public ::testing::Test {
 protected:
  explicit Recording(bool counters = true)
      : instruments(new test::ScriptedInstruments()),
        recorder(folder.path(), counters, std::unique_ptr<Instruments>(instruments)) {
    set_watcher(&recorder);
  }
  ~Recording() override { set_watcher(nullptr); }

  /// One call, whose work is `launches`. Its timed phases are all upload.
  template <class Launches>
  Phases call(const std::string& site, const Launches& launches, std::size_t array_bytes = 100) {
    const CallScope scope(++last_call, site);
    WorkScope work(0, {.has_kernels = true, .main_kernel = "main", .array_bytes = array_bytes});
    const auto start = Clock::now();
    launches();
    const auto end = Clock::now();
    return work.finish(start, end, end, end);
  }

  void launch_from(const std::string& site, std::size_t array_bytes = 100) {
    call(site, [&] { instruments->launch("main"); }, array_bytes);
  }

  template <class Record>
  std::vector<Record> written() {
    recorder.flush();
    std::vector<Record> records;
    std::ifstream file(folder / kKernelsFile);
    for (std::string line; std::getline(file, line);) {
      const auto json = nlohmann::json::parse(line);
      if (json.contains(Record::kName)) records.push_back(json[Record::kName]);
    }
    return records;
  }

  std::vector<std::int64_t> counted_calls() {
    std::vector<std::int64_t> calls;
    for (const KernelRecord& kernel : written<KernelRecord>()) {
      if (kernel.counters) calls.push_back(kernel.call);
    }
    return calls;
  }

  test::ScratchFolder folder;
  test::ScriptedInstruments* instruments;
  Recorder recorder;
  std::int64_t last_call = 0;
};

TEST_F(Recording, GivesEachKernelItsCallAndItsOwnCounters) {
  call("a", [&] {
    instruments->launch("helper", 3);
    instruments->launch("main", 5);
  });
  const auto kernels = written<KernelRecord>();
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].name, "helper");
  EXPECT_EQ(kernels[0].counters.value_or(Counters{}).load_requests, 3);
  EXPECT_EQ(kernels[0].array_bytes, 0);
  EXPECT_EQ(kernels[1].call, 1);
  EXPECT_EQ(kernels[1].counters.value_or(Counters{}).load_requests, 5);
  EXPECT_EQ(kernels[1].array_bytes, 100);
  EXPECT_EQ(kernels[1].spill_bytes, 0);
  EXPECT_EQ(written<DeviceRecord>().size(), 1);
}

TEST_F(Recording, CountsEverFewerCallsOfASiteAndAnyMuchLargerOne) {
  for (int round = 0; round < 10; ++round) launch_from("a");
  launch_from("b");
  launch_from("a", 200);
  launch_from("a", 201);
  EXPECT_THAT(counted_calls(), ::testing::ElementsAre(1, 2, 4, 8, 11, 13));
  EXPECT_EQ(written<KernelRecord>().size(), 13);
}

TEST_F(Recording, CountsEachOfSeveralKernelsFromOneLine) {
  for (const char* name : {"one", "two", "three"}) {
    const CallScope scope(++last_call, "a");
    const WorkScope work(0, {.name = name, .has_kernels = true});
    instruments->launch(name);
  }
  EXPECT_THAT(counted_calls(), ::testing::ElementsAre(1, 2, 3));
}

TEST_F(Recording, DropsCountersThatAreNotNumbers) {
  const Phases phases = call("a", [&] {
    instruments->launch("main");
    instruments->counted[0].time = Nanos(std::nan(""));
  });
  EXPECT_TRUE(std::isfinite(phases.total_ms()));
  EXPECT_EQ(written<KernelRecord>().size(), 1);
  EXPECT_THAT(counted_calls(), ::testing::IsEmpty());
}

TEST_F(Recording, LeavesOutKernelsOfTheBackgroundAndOfOtherLibraries) {
  launch_from("a");
  instruments->launch("foreign");
  const WorkScope calibration(0, {.has_kernels = true});
  instruments->launch("main");
  EXPECT_EQ(written<KernelRecord>().size(), 1);
}

TEST_F(Recording, DropsCountersThatAForeignKernelHasShifted) {
  call("a", [&] {
    std::thread([&] { instruments->launch("foreign", 99); }).join();
    instruments->launch("main", 5);
  });
  EXPECT_EQ(written<KernelRecord>().size(), 1);
  EXPECT_THAT(counted_calls(), ::testing::IsEmpty());
}

TEST_F(Recording, KeepsTheKernelsThatAreTooManyToCount) {
  call("a", [&] {
    for (int kernel = 0; kernel < 70; ++kernel) instruments->launch("main");
  });
  EXPECT_EQ(written<KernelRecord>().size(), 70);
  EXPECT_EQ(counted_calls().size(), Instruments::kMostCounted);
}

TEST_F(Recording, TakesACountedCallsKernelTimeFromTheCounters) {
  const Phases phases = call("a", [&] {
    instruments->launch("main");
    instruments->launch("main");
    std::this_thread::sleep_for(milliseconds(5));
  });
  EXPECT_DOUBLE_EQ(phases.sort_ms, 0.002);
  EXPECT_GE(phases.download_ms, 5);
}

TEST_F(Recording, SaysOnceThatCountersAreRefusedAndGivesTheRest) {
  instruments->counting_trouble = "not permitted";
  launch_from("a");
  launch_from("b");
  ASSERT_EQ(written<NoteRecord>().size(), 1);
  EXPECT_EQ(written<NoteRecord>()[0].text, "No hardware counters were read: not permitted");
  EXPECT_EQ(instruments->counts_started, 1);
  EXPECT_EQ(written<KernelRecord>().size(), 2);
  EXPECT_THAT(counted_calls(), ::testing::IsEmpty());
}

TEST_F(Recording, SaysWhyThereAreNoKernels) {
  instruments->tracing_trouble = "no CUPTI";
  launch_from("a");
  ASSERT_EQ(written<NoteRecord>().size(), 1);
  EXPECT_EQ(written<NoteRecord>()[0].text, "No kernels were recorded: no CUPTI");
  EXPECT_EQ(instruments->counts_started, 0);
}

TEST_F(Recording, StopsCountingWhenTheWorkThrows) {
  const auto fail = [&] {
    instruments->launch("main");
    throw DeviceError(Reason::kDeviceFault, "injected");
  };
  EXPECT_THROW(call("a", fail), DeviceError);
  launch_from("b");
  EXPECT_THAT(counted_calls(), ::testing::ElementsAre(1, 2));
}

TEST_F(Recording, KeepsOtherWorkWaitingWhileItCounts) {
  std::future<void> other;
  call("a", [&] {
    other = std::async(std::launch::async, [] { const WorkScope transfer(0, {}); });
    EXPECT_EQ(other.wait_for(milliseconds(50)), std::future_status::timeout);
  });
  other.get();
}

class RecordingWithoutCounters : public Recording {
 protected:
  RecordingWithoutCounters() : Recording(false) {}
};

TEST_F(RecordingWithoutCounters, NeverStartsThem) {
  launch_from("a");
  EXPECT_EQ(instruments->counts_started, 0);
  EXPECT_EQ(written<KernelRecord>().size(), 1);
  EXPECT_THAT(written<NoteRecord>(), ::testing::IsEmpty());
}

TEST(CallScope, GathersTheBytesAndPhasesOfASort) {
  test::Rig rig(test::kEnforced, test::host_platform());
  const CallScope call;
  const Decision decision = test::sort_ints(rig.sorter, 100'000);
  ASSERT_TRUE(decision.on_gpu());
  EXPECT_EQ(call.moved.up, 400'000);
  EXPECT_EQ(call.moved.down, 400'000);
  EXPECT_EQ(call.phases.total_ms(), decision.phases.total_ms());
}

TEST(KernelName, LosesItsNamespacesTemplatesAndParameters) {
  EXPECT_EQ(short_name("_ZN3cub6detail8OnesweepINS_6PolicyIiEEEEvPT_"), "Onesweep");
  EXPECT_EQ(short_name("_ZN7offload12_GLOBAL__N_18map_keysIjEEvPT_"), "map_keys");
  EXPECT_EQ(short_name("_ZN7offload12_GLOBAL__N_16finishEPNS0_5StateE"), "finish");
  EXPECT_EQ(short_name("f"), "f");
}

TEST(Occupancy, IsWhatNsightComputeGivesOnAnH100) {
  cudaDeviceProp h100{};
  h100.major = 9;
  h100.warpSize = 32;
  h100.multiProcessorCount = 132;
  h100.maxThreadsPerBlock = 1024;
  h100.maxThreadsPerMultiProcessor = 2048;
  h100.regsPerBlock = h100.regsPerMultiprocessor = 65'536;
  h100.sharedMemPerBlock = 49'152;
  h100.sharedMemPerBlockOptin = 232'448;
  h100.sharedMemPerMultiprocessor = 233'472;
  h100.reservedSharedMemPerBlock = 1024;
  const auto occupancy = [&](int threads, int registers, int shared_bytes) {
    KernelRecord kernel{
        .block = {threads, 1, 1}, .registers = registers, .shared_bytes = shared_bytes};
    work_out_occupancy(kernel, h100);
    return std::pair(kernel.occupancy.value_or(-1), kernel.occupancy_limit);
  };
  using ::testing::Pair;
  EXPECT_THAT(occupancy(256, 16, 0), Pair(1, ""));
  EXPECT_THAT(occupancy(128, 40, 4096), Pair(0.75, "registers"));
  EXPECT_THAT(occupancy(384, 56, 31'744), Pair(0.5625, "registers"));
  EXPECT_THAT(occupancy(32, 16, 0), Pair(0.5, "block size"));
  EXPECT_THAT(occupancy(256, 16, 100'000), Pair(0.25, "shared memory"));
}

TEST(Spills, AreReadFromTheCompilersReportAndDifferFromLocalArrays) {
  const auto platform = cuda_platform();
  if (!test::can_compile(*platform)) GTEST_SKIP() << "no NVRTC";
  const std::string source = R"(
      extern "C" __global__ void __launch_bounds__(1024, 2) tight(float* a, int n) {
        float t[40];
        for (int i = 0; i < 40; ++i) t[i] = a[i * n];
        for (int j = 0; j < n; ++j) {
      #pragma unroll
          for (int i = 0; i < 40; ++i) t[i] = t[i] * t[(i + 1) % 40] + a[j];
        }
        for (int i = 0; i < 40; ++i) a[i * n] = t[i];
      }
      extern "C" __global__ void tight_not(float* a, int n) {
        float t[64] = {};
        for (int i = 0; i < n; ++i) t[i % 64] += a[i];
        a[0] = t[n];
      })";
  const std::string report = report_in(platform->compiler().compile(
      source, {}, {.name = "H100", .compute_major = 9}, Arithmetic::kExact, {}));
  EXPECT_GT(spill_bytes_in(report, "tight"), 0);
  EXPECT_EQ(spill_bytes_in(report, "tight_not"), 0);
  EXPECT_EQ(spill_bytes_in(report, "absent"), std::nullopt);
}

}  // namespace
}  // namespace offload::profile
