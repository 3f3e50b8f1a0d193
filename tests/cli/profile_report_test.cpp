#include <sstream>

#include "cli/profile_fixture.hpp"

namespace offload::test {
namespace {

using nlohmann::json;
using profile::CallRecord;
using profile::KernelRecord;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::int64_t kMs = 1'000'000;

CallRecord gpu_call(std::int64_t id, const std::string& site, const std::string& op = "forEach") {
  return {.id = id,
          .op = op,
          .n = 1 << 20,
          .site = site,
          .thread = "main",
          .on_gpu = true,
          .reason = "faster",
          .detail = "the GPU is faster",
          .start_ns = id * 20 * kMs,
          .ns = 10 * kMs,
          .upload_start_ns = (id * 20 + 1) * kMs,
          .upload_ms = 4,
          .kernel_ms = 2,
          .download_ms = 3,
          .bytes_up = 4 << 20,
          .bytes_down = 2 << 20};
}

CallRecord cpu_call(std::int64_t id, const std::string& site, const std::string& reason,
                    const std::string& detail = "", std::int64_t ns = kMs) {
  return {id, "forEach", 5000, site, "main", false, reason, detail, id * 20 * kMs, ns};
}

KernelRecord lambda_launch(std::int64_t call) {
  return {.call = call,
          .name = "java_run",
          .method = "App.lambda$main$0",
          .start_ns = (call * 20 + 5) * kMs,
          .ns = 2 * kMs,
          .grid = {4096, 1, 1},
          .block = {256, 1, 1},
          .registers = 72,
          .spill_bytes = 16,
          .local_bytes = 24,
          .shared_bytes = 2048,
          .occupancy = 0.375,
          .occupancy_limit = "registers",
          .array_bytes = 400'000'000,
          .element_bytes = 4};
}

profile::Counters counters_of(double per_load, double per_store, double requests = 32768) {
  return {requests, requests * per_load, requests, requests * per_store, 1e9, 0.25};
}

/// Whether `actual` has all the members of `expected`, which is JSON.
void expect_members(const json& actual, const char* expected) {
  const json members = json::parse(expected);
  for (const auto& [key, value] : members.items()) EXPECT_EQ(actual.at(key), value) << key;
}

std::vector<std::string> notes_of(const json& report) { return report.at("notes"); }

class ProfileReport : public ProfileFixture {
 protected:
  void begin_gpu_jvm(std::int64_t pid = 1) {
    begin_jvm(pid);
    add(profile::DeviceRecord{0, "Test GPU", 2e12, 100'000});
  }

  /// Two calls on the GPU, of which one is counted, and two on the CPU.
  void add_mixed_run() {
    begin_gpu_jvm();
    add(cpu_call(1, "App.other:9", "untranslatable", "no path avoids\na call of println"));
    add(cpu_call(2, "App.main:5", "warming-up", "the GPU is not ready", 30 * kMs));
    add(gpu_call(3, "App.main:5"));
    add(gpu_call(4, "App.main:5"));
    add(profile::TotalsRecord{
        {{"faster", 2}, {"warming-up", 1}, {"untranslatable", 1}, {"too-small", 1234}}});
    KernelRecord small = lambda_launch(4);
    small.grid = {8, 2, 1};
    small.ns = kMs / 2;
    add(small);
    KernelRecord counted = lambda_launch(3);
    counted.counters = counters_of(32, 4);
    add(counted);
  }

  std::string written_with(const char* option, const std::string& argument = "") {
    EXPECT_EQ(run(command({option, scratch_ / "written"}, "", argument)).code, 0);
    return read_file(scratch_ / "written");
  }

  /// What the page gives its script.
  static json events_of(const std::string& page) {
    const std::size_t start = page.find('>', page.find("id=\"events\"")) + 1;
    return json::parse(page.substr(start, page.find("</script>", start) - start));
  }
};

TEST_F(ProfileReport, LeavesTheProfilersOwnTimeOutOfTheSites) {
  begin_gpu_jvm();
  CallRecord counted = gpu_call(1, "App.main:5");
  counted.profiler_ns = 700 * kMs;
  counted.ns += counted.profiler_ns;
  add(counted);
  const json report = json_report();
  EXPECT_EQ(report["profiler_ms"], 700);
  expect_members(report["sites"][0], R"({"ms": 10, "other_ms": 1})");
}

TEST_F(ProfileReport, WarnsOfALongKernelWithTooFewThreads) {
  begin_gpu_jvm();
  const auto add_site = [&](std::int64_t id, std::int64_t blocks, std::int64_t ns) {
    CallRecord call = gpu_call(id, "App.main:" + std::to_string(id));
    if (id < 4) call.n = blocks * 256;
    add(call);
    KernelRecord launch = lambda_launch(id);
    launch.grid[0] = blocks;
    launch.ns = ns;
    add(launch);
  };
  add_site(1, 10, kMs);
  add_site(2, 10, kMs / 100);
  add_site(3, 100, kMs);
  add_site(4, 10, kMs);  // A shard of a long call.
  const json sites = json_report()["sites"];
  EXPECT_THAT(sites[0]["kernels"][0]["too_few_threads"].get<std::string>(),
              HasSubstr("App.lambda$main$0 has 2,560, and the card runs 100,000 at once"));
  for (const std::size_t at : {1U, 2U, 3U})
    EXPECT_EQ(sites[at]["kernels"][0]["too_few_threads"], nullptr) << at;
}

TEST_F(ProfileReport, GivesNoEstimateThatPassesThePeak) {
  begin_gpu_jvm();
  add(gpu_call(1, "App.main:5"));
  KernelRecord launch = lambda_launch(1);
  launch.ns = kMs / 10;
  add(launch);
  EXPECT_EQ(json_report()["sites"][0]["kernels"][0]["bytes_per_second"], nullptr);
}

TEST_F(ProfileReport, AddsUpEachSiteAndItsKernels) {
  add_mixed_run();
  const json report = json_report();
  ASSERT_EQ(report["sites"].size(), 2);
  expect_members(report["sites"][0], R"({
    "site": "App.main:5", "op": "forEach", "gpu_calls": 2, "cpu_calls": 1, "min_elements": 5000,
    "max_elements": 1048576, "ms": 50, "cpu_ms": 30, "upload_ms": 8, "kernel_ms": 4,
    "download_ms": 6, "other_ms": 2, "bytes_up": 8388608, "bytes_down": 4194304,
    "reasons": [
      {"reason": "warming-up", "ran": "cpu", "calls": 1, "ms": 30, "detail": "the GPU is not ready"},
      {"reason": "faster", "ran": "gpu", "calls": 2, "ms": 20, "detail": null}]})");
  // The bandwidth is of the counted launch alone.
  expect_members(report["sites"][0]["kernels"].at(0), R"({
    "kernel": "java_run", "method": "App.lambda$main$0", "launches": 2, "launches_ms": 2.5,
    "shape_launches": 1, "grid": [4096, 1, 1], "block": [256, 1, 1], "threads": 1048576,
    "registers": 72, "spill_bytes": 16, "local_bytes": 24, "shared_bytes": 2048,
    "occupancy": 0.375, "occupancy_limit": "registers", "achieved_occupancy": 0.25,
    "bytes_per_second": 5e11, "share_of_peak": 0.25, "bandwidth_estimated": false,
    "counted_launches": 1, "load_requests": 32768, "load_sectors_per_request": 32,
    "store_sectors": 131072, "store_sectors_per_request": 4, "coalescing": "scattered"})");
  expect_members(report["reasons"][0], R"({"reason": "faster", "calls": 2, "recorded_calls": 2})");
  expect_members(report["reasons"][1],
                 R"({"reason": "too-small", "calls": 1234, "recorded_calls": 0})");
  EXPECT_THAT(notes_of(report), IsEmpty());
}

TEST_F(ProfileReport, TheTextHasTheSameFiguresAndFitsATerminal) {
  add_mixed_run();
  const std::string text = run(command({})).out;
  for (const char* line : {
           "1 +[0-9]+% +gpu +2 +1 +50.0 ms +forEach +App.main:5\n",
           "Cannot run on a GPU: no path avoids a call of println.\n",
           "1 call on the CPU in 30.0 ms .warming-up.: the GPU is not ready\n",
           "5,000 to 1,048,576 +30.0 ms +8.00 ms +4.00 ms +6.00 ms +2.00 ms +8.0 MiB +4.0 MiB\n",
           "java_run +2 +2.50 ms +4096 +256 +1,048,576 +500 GB/s +25%\n",
           "java_run +72 +16 B +24 B +2.0 KiB +38% +registers +25%\n",
           "java_run +1 +32,768 +32.0 +32,768 +4.0\n",
           "several shapes",
           "Not coalesced: in App.lambda.main.0, loads take 32.0 sectors per request",
           "too-small +1,234 +1,234\n",
       }) {
    EXPECT_THAT(text, ContainsRegex(line));
  }
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 110) << line;
}

TEST_F(ProfileReport, TheCsvHasARowForEachKernelAndForEachSiteWithNone) {
  add_mixed_run();
  std::istringstream csv(written_with("--csv"));
  std::vector<std::string> rows;
  for (std::string row; std::getline(csv, row);) rows.push_back(row);
  ASSERT_THAT(
      rows,
      ElementsAre(ContainsRegex("^site,op,.*,bytes_down,bytes_saved,share,outlook,advice,reasons,"
                                "kernel,.*,too_few_threads$"),
                  ContainsRegex(R"(,4194304,0,.*,"gpu",.*,"warming-up 1; faster 2","java_run",)"),
                  ContainsRegex(R"(^"App.other:9",.*,"untranslatable 1",+$)")));
  EXPECT_EQ(std::ranges::count(rows[2], ','), std::ranges::count(rows[0], ','));
}

TEST_F(ProfileReport, WithoutCountersTheBandwidthIsAnEstimateOrAbsent) {
  begin_gpu_jvm();
  add(profile::NoteRecord{"Counters are not permitted"});
  add(profile::NoteRecord{"Something else"});
  add(gpu_call(1, "App.main:5"));
  add(lambda_launch(1));
  add(KernelRecord{.call = 1, .name = "library", .ns = kMs});
  add(profile::TotalsRecord{});
  const json report = json_report();
  expect_members(report["sites"][0]["kernels"][0], R"({
    "bytes_per_second": 2e11, "bandwidth_estimated": true, "achieved_occupancy": null,
    "load_requests": null, "load_sectors_per_request": null, "verdict": null})");
  expect_members(report["sites"][0]["kernels"][1],
                 R"({"bytes_per_second": null, "spill_bytes": null, "occupancy": null})");
  EXPECT_THAT(notes_of(report), ElementsAre("Counters are not permitted.",
                                            HasSubstr("Without counters"), "Something else."));
  EXPECT_THAT(run(command({})).out,
              AllOf(ContainsRegex("~200 GB/s +~10%\n"), ContainsRegex("library .* N/A +N/A\n"),
                    HasSubstr("~ marks an estimate"), Not(HasSubstr("Sectors"))));
}

TEST_F(ProfileReport, VerdictsBlameOnlyWhatTheUserCanChange) {
  struct Case {
    const char* op;
    const char* kernel;
    int element_bytes;
    profile::Counters counters;
    json coalescing;
    const char* words = "";
  };
  const std::vector<Case> cases{
      {"forEach", "java_run", 4, counters_of(4, 4), "coalesced", "loads take 4.0 and stores"},
      {"forEach", "java_run", 4, counters_of(5, 1), "coalesced"},
      {"forEach", "java_run", 8, counters_of(8, 8), "coalesced", "8-byte elements take 8"},
      {"forEach", "java_run", 4, counters_of(8, 4), "strided",
       "App.lambda$main$0, loads take 8.0 s"},
      {"forEach", "java_run", 4, counters_of(4, 32), "scattered", ", stores take 32.0 s"},
      {"forEach", "java_run", 4, {1e6, 4e6, 2000, 64000}, "coalesced"},
      {"forEach", "java_run", 4, counters_of(32, 32, 50), nullptr},
      {"forEach", "java_pack", 4, counters_of(32, 32), nullptr},
      {"sum", "java_fold", 4, counters_of(32, 32), nullptr},
      {"sum", "java_run", 4, counters_of(4, 32), "coalesced"},
      {"reduce", "java_run", 4, counters_of(32, 32), "ordered", "A stream's sum"},
      {"sort", "DeviceRadixSortOnesweepKernel", 0, counters_of(4, 30), nullptr},
      {"launch", "saxpy", 4, counters_of(16, 16), "vectors", "float4"},
      {"launch", "saxpy", 4, counters_of(32, 4), "scattered", "the kernel saxpy at App.main:"}};
  begin_gpu_jvm();
  for (std::int64_t id = 1; const Case& given : cases) {
    add(gpu_call(id, "App.main:" + std::to_string(id), given.op));
    KernelRecord launch = lambda_launch(id++);
    launch.name = given.kernel;
    if (!launch.name.starts_with("java_")) launch.method = "";
    launch.element_bytes = given.element_bytes;
    launch.counters = given.counters;
    add(launch);
  }
  const json report = json_report();
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const json& kernel = report["sites"].at(at)["kernels"].at(0);
    EXPECT_EQ(kernel["coalescing"], cases[at].coalescing) << at;
    EXPECT_THAT(kernel["verdict"].dump(), HasSubstr(cases[at].words));
    EXPECT_TRUE(kernel["load_sectors_per_request"].is_number());
  }
}

TEST_F(ProfileReport, TheCureForScatteredLoadsDependsOnWhoseMemoryItIs) {
  begin_gpu_jvm();
  for (const std::int64_t id : {1, 2, 3}) {
    add(gpu_call(id, "App.main:" + std::to_string(id)));
    KernelRecord launch = lambda_launch(id);
    launch.reads_arrays = id != 2;
    launch.laid_out = id == 1 ? "" : "temporary objects";
    launch.counters = counters_of(32, 4);
    add(launch);
  }
  const json sites = json_report()["sites"];
  const auto verdict = [&](std::size_t at) { return sites[at]["kernels"][0]["verdict"].dump(); };
  EXPECT_THAT(verdict(0), AllOf(HasSubstr("swap the roles"), Not(HasSubstr("lays out"))));
  EXPECT_THAT(verdict(1), AllOf(HasSubstr("lays out (temporary objects)"), Not(HasSubstr("swap"))));
  EXPECT_THAT(verdict(2), AllOf(HasSubstr("lays out (temporary objects)"), HasSubstr("swap")));
}

TEST_F(ProfileReport, JvmsShareSitesButNotCallIds) {
  for (const int pid : {1, 2}) {
    begin_gpu_jvm(pid);
    add(profile::NoteRecord{"Said by both"});
    add(gpu_call(pid, "App.shared:1"));
    add(gpu_call(3 - pid, "App.own:" + std::to_string(pid)));
    KernelRecord launch = lambda_launch(1);
    launch.counters = counters_of(4, 4);
    add(launch);
    add(profile::TotalsRecord{{{"faster", 2}, {"too-small", 5}}});
  }
  const json report = json_report();
  std::vector<std::string> seen;
  for (const json& site : report["sites"]) {
    seen.push_back(json{site["site"], site["gpu_calls"], site["kernels"].size()}.dump());
  }
  EXPECT_THAT(
      seen, ElementsAre(R"(["App.shared:1",2,1])", R"(["App.own:1",1,0])", R"(["App.own:2",1,1])"));
  EXPECT_EQ(report["jvms"].size(), 2);
  EXPECT_EQ(report["devices"].size(), 1);
  EXPECT_EQ(report["reasons"][1]["calls"], 10);
  EXPECT_THAT(notes_of(report), ElementsAre("Said by both."));
}

TEST_F(ProfileReport, AKilledJvmsRecordsAreReadAsFarAsTheyGo) {
  begin_gpu_jvm();
  add(gpu_call(1, "App.main:5"));
  append(profile::kCallsFile, line_of(gpu_call(2, "App.main:6")).substr(0, 60));
  append(profile::kKernelsFile, "{\"kernel\":{\"call\":\"one\"}}\n[]\n");
  add(lambda_launch(2));
  const json report = json_report();
  ASSERT_EQ(report["sites"].size(), 2);
  expect_members(report["sites"][1],
                 R"x({"site": "(calls that never ended)", "gpu_calls": 0, "kernel_ms": 2})x");
  expect_members(report["reasons"][0], R"({"reason": "faster", "calls": 1})");
  EXPECT_EQ(report["jvms"][0]["complete"], false);
  EXPECT_THAT(notes_of(report), ElementsAre(HasSubstr("counters"), HasSubstr("killed, halted"),
                                            HasSubstr("3 records cut off")));
}

TEST_F(ProfileReport, CtrlCWhileReadingGivesWhatWasRead) {
  // The records never end, and the signal is sent once the profiler has opened them.
  const CommandResult result = run(command(
      {},
      R"(cd "$folder"; mkdir 1; mkfifo 1/calls.jsonl; { kill -INT $PPID; yes "$1"; } >1/calls.jsonl &)",
      line_of(gpu_call(1, "App.main:5"))));
  EXPECT_EQ(result.code, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("App.main:5"), HasSubstr("was interrupted")));
}

TEST_F(ProfileReport, AnEmptyReportGivesTheLikelyCauses) {
  for (const char* script : {"", R"(rm -r "$folder")"}) {
    EXPECT_THAT(notes_of(json_report(script)),
                ElementsAre(AllOf(HasSubstr("--as-is"), HasSubstr("JAVA_TOOL_OPTIONS"))));
  }
  begin_jvm(1, true);
  add(profile::TotalsRecord{{{"too-small", 3}}});
  EXPECT_THAT(notes_of(json_report()),
              ElementsAre(HasSubstr("-Dgpu.enable=all"), HasSubstr("No call was a candidate")));
}

TEST_F(ProfileReport, AnAgentThatTheCommandNamesIsNotBlamed) {
  const json report = json::parse(run(command({"--json"}, "", "-javaagent:offload.jar")).out);
  EXPECT_THAT(notes_of(report), ElementsAre(AllOf(HasSubstr("No JVM"), Not(HasSubstr("agent")))));
}

TEST_F(ProfileReport, WithNoCallOnTheGpuSaysWhatToTry) {
  begin_jvm(1, true);
  append(profile::kCallsFile, line_of(profile::NoteRecord{"The GPU did not start"}) + '\n');
  add(cpu_call(1, "App.main:5", "no-driver"));
  add(profile::TotalsRecord{{{"no-driver", 1}}});
  add(cpu_call(2, "App.main:5", "no-driver"));
  write_file(scratch_ / "my own.jar", "");
  std::vector<std::string> words = command({"--json"});
  words.at(2) = "--jar=" + (scratch_ / "my own.jar").string();
  const json report = json::parse(run(words).out);
  expect_members(report["reasons"][0], R"({"calls": 2, "recorded_calls": 2})");
  EXPECT_THAT(notes_of(report), ElementsAre("The GPU did not start.",
                                            ContainsRegex("-javaagent:'/.*/my own.jar' -Dgpu"),
                                            AllOf(HasSubstr("offload doctor"),
                                                  HasSubstr("-Dgpu.enforce=streams,elementwise"))));
}

TEST_F(ProfileReport, ACallThatFellBackIsOnTheCpuOnlyAfterItsPhases) {
  begin_gpu_jvm();
  CallRecord call = gpu_call(1, "App.main:5");
  call.on_gpu = false;
  call.ns = 530 * kMs;
  call.upload_start_ns = call.start_ns + 500 * kMs;
  add(call);
  expect_members(json_report()["sites"][0], R"({"ms": 530, "cpu_ms": 21, "other_ms": 500})");
}

TEST_F(ProfileReport, WhatRoundingLeavesIsNoTime) {
  begin_gpu_jvm();
  CallRecord call = gpu_call(1, "App.main:5");
  call.download_ms = 4 - 1e-12;
  add(call);
  EXPECT_THAT(run(command({})).out, ContainsRegex("4.00 ms +0 +4.0 MiB"));
}

TEST_F(ProfileReport, UsersNamesStayTextInEveryForm) {
  const std::string name = "=1+1</script><!--<img src=x>&lt;\"{style}'\u2028\x1b[2JЖ";
  begin_gpu_jvm();
  CallRecord call = cpu_call(1, name, "trap", name);
  call.thread = name;
  add(call);
  KernelRecord launch = lambda_launch(1);
  launch.name = launch.method = name;
  launch.counters = counters_of(32, 4);
  add(launch);

  const std::string argument = name + "\xff";
  const json report = json::parse(run(command({"--json"}, "", argument)).out);
  EXPECT_EQ(report["sites"][0]["site"], name);
  EXPECT_EQ(report["command"].back(), name + "\uFFFD");
  EXPECT_THAT(written_with("-o", argument), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
  EXPECT_THAT(written_with("--csv"),
              HasSubstr("\n\"'=1+1</script><!--<img src=x>&lt;\"\"{style}'??[2JЖ\","));

  const std::string page = written_with("--html", argument);
  for (const char* markup : {"1</script", "<!--", "<img", "\xff", "http:", "https:"}) {
    EXPECT_THAT(page, Not(HasSubstr(markup)));
  }
  EXPECT_THAT(page, HasSubstr(">=1+1&lt;/script>&lt;!--&lt;img src=x>&amp;lt;\"{style}'"));
  EXPECT_EQ(events_of(page)["texts"][0], "=1+1</script><!--<img src=x>&lt;\"{style}'??[2JЖ");
}

TEST_F(ProfileReport, ThePageHasTheVerdictsAndEachEvent) {
  add_mixed_run();
  const std::string page = written_with("--html");
  EXPECT_THAT(page, AllOf(HasSubstr("<p class=\"bad\">Not coalesced: in App.lambda$main$0"),
                          HasSubstr(">500 GB/s<"), Not(HasSubstr("longest of"))));
  EXPECT_EQ(events_of(page)["calls"].size(), 4);
  EXPECT_EQ(events_of(page)["kernels"].size(), 2);
}

TEST_F(ProfileReport, PastItsLimitsItSaysSoAndStillCountsEveryCall) {
  constexpr int kCalls = 20'005;
  begin_jvm(1);
  std::string lines;
  for (int id = 1; id <= kCalls; ++id) {
    lines += line_of(cpu_call(id, "App.main:" + std::to_string(id), "trap", "", id * kMs)) + '\n';
  }
  append(profile::kCallsFile, lines);
  const std::string text = run(command({"--html", scratch_ / "page"})).out;
  EXPECT_THAT(text, AllOf(ContainsRegex("10,005 .*further sites"), HasSubstr("Not shown: 9,951"),
                          ContainsRegex("trap +20,005")));
  const std::string page = read_file(scratch_ / "page");
  EXPECT_NE(page.find("the 20,000 longest of 20,005 calls"), std::string::npos);
  const json events = events_of(page);
  double shortest_ms = kCalls;
  for (const json& call : events["calls"]) shortest_ms = std::min<double>(shortest_ms, call[3]);
  EXPECT_EQ(shortest_ms, 6);
}

}  // namespace
}  // namespace offload::test
