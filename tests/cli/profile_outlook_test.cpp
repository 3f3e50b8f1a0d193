#include "cli/profile_fixture.hpp"

namespace offload::test {
namespace {

using ::testing::HasSubstr;

class ProfileOutlook : public ProfileFixture {
 protected:
  static constexpr std::int64_t kMillisecond = 1'000'000;

  ProfileOutlook() { begin_jvm(1); }

  /// One call on the JVM, which follows the last.
  profile::CallRecord call_of(const std::string& site, profile::AppraisalRecord appraisal,
                              std::int64_t elements, std::int64_t ms) {
    appraisal.id = ++last_id_;
    appraisal.n = elements;
    add(appraisal);
    const std::int64_t start = std::exchange(now_, now_ + ms * kMillisecond);
    return {.id = ++last_id_,
            .op = "forEach",
            .n = elements,
            .site = site,
            .reason = "no-driver",
            .detail = "there is no driver",
            .start_ns = start,
            .ns = ms * kMillisecond,
            .appraisal = appraisal.id};
  }

  static nlohmann::json site_in(const nlohmann::json& report, const std::string& name) {
    for (const nlohmann::json& site : report["sites"]) {
      if (site["site"] == name) return site;
    }
    return {{"outlook", "missing"}, {"advice", ""}};
  }

 private:
  std::int64_t last_id_ = 0;
  std::int64_t now_ = 0;
};

TEST_F(ProfileOutlook, EachSiteGetsItsVerdictWithNoGpu) {
  struct Case {
    profile::AppraisalRecord appraisal;
    std::int64_t elements;
    std::int64_t ms;
    const char* outlook;
    const char* words;
  };
  const std::vector<Case> cases{
      {{}, 100'000, 900, "would-run", "Would run on a GPU."},
      {{}, 720, 900, "would-run", "Would run on a GPU."},
      {{.obstacle = "a lock at A.java:7; drop it"}, 100'000, 900, "blocked", "A.java:7; drop it."},
      {{.obstacle = "a lock"}, 10, 1, "blocked", "a lock"},
      {{.caveat = "a println"}, 100'000, 900, "may-trap", "if any element reaches a println"},
      {{.left_to_jdk = "from collect on"}, 100'000, 900, "in-part", "from collect on"},
      {{}, 16, 900, "blocked", "at most 16 elements"},
      {{}, 500, 1, "too-short", "at most 500 elements"},
      {{}, 100'000, 10, "too-short", "10.0 ms in all"},
      {{.bytes_up = 4'500'000'000}, 100'000, 50, "jvm-faster", "cross the link in 100 ms"},
      {{.bytes_up = 4'500'000'000}, 100'000, 150, "would-run", "gains little"},
      {{.threads = 64}, 64, 900, "would-run", "Only 64 threads"}};
  for (std::size_t at = 0; at < cases.size(); ++at)
    add(call_of(std::to_string(at), cases[at].appraisal, cases[at].elements, cases[at].ms));
  const nlohmann::json report = json_report();
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const nlohmann::json site = site_in(report, std::to_string(at));
    EXPECT_EQ(site["outlook"], cases[at].outlook) << at;
    EXPECT_THAT(site["advice"].dump(), HasSubstr(cases[at].words));
  }
}

TEST_F(ProfileOutlook, AProgramTooBriefToStartAGpuGainsNothing) {
  add(call_of("App.main:1", {}, 100'000, 100));
  const nlohmann::json report = json_report();
  EXPECT_EQ(report["sites"][0]["outlook"], "too-short");
  EXPECT_EQ(report["most_gain"], 1);
}

TEST_F(ProfileOutlook, CallsThatOverlapCountOnceTowardsTheGain) {
  profile::CallRecord open = call_of("App.open:1", {}, 100'000, 6000);
  for (int thread = 0; thread < 4; ++thread, open.id += 100) add(open);
  add(call_of("App.blocked:2", {.obstacle = "a lock"}, 100'000, 3000));
  add(call_of("App.light:3", {.bytes_up = 1'000'000'000'000}, 100'000, 1000));
  // The script is quicker than its records say, so those make up the whole run.
  const nlohmann::json report = json_report();
  EXPECT_EQ(report["sites"][0]["ms"], 24'000);
  EXPECT_EQ(report["sites"][0]["share"], 0.6);
  EXPECT_EQ(report["most_gain"], 2.5);
  EXPECT_EQ(report["most_gain_if_mended"], 10);
  EXPECT_THAT(run(command({})).out, HasSubstr("2.5"));
}

TEST_F(ProfileOutlook, TheProfilersTimeOnManyThreadsDoesNotShortenTheRestOfTheRun) {
  profile::CallRecord call = call_of("App.main:1", {}, 100'000, 400);
  call.profiler_ns = 100 * kMillisecond;
  for (int thread = 0; thread < 50; ++thread, call.id += 100) add(call);
  add(profile::TotalsRecord{.busy_ns = 400 * kMillisecond});
  const nlohmann::json report = json_report("sleep 0.7");
  EXPECT_LE(report["share_in_calls"], 0.5);
  EXPECT_LE(report["most_gain"], 2);
  EXPECT_GT(report["most_gain"], 1);
}

TEST_F(ProfileOutlook, ASiteThatCouldNotBeJudgedLeavesTheGainOpen) {
  add(call_of("App.main:1", {.why_unknown = "the heap has no room"}, 100'000, 900));
  EXPECT_THAT(json_report()["sites"][0]["advice"].dump(), HasSubstr("the heap has no room"));
  EXPECT_THAT(run(command({})).out, HasSubstr("is not known"));
}

TEST_F(ProfileOutlook, OneLineThatRunsSeveralFunctionsTellsOfEach) {
  add(call_of("Util.parallelFor:1", {}, 100'000, 900));
  add(call_of("Util.parallelFor:1", {.obstacle = "a lock at B.java:2"}, 100'000, 400));
  const nlohmann::json site = json_report()["sites"][0];
  EXPECT_EQ(site["outlook"], "would-run");
  EXPECT_THAT(site["advice"].dump(), HasSubstr("cannot: a lock at B.java:2"));
}

TEST_F(ProfileOutlook, ATrapOnTheGpuOutweighsTheAppraisal) {
  profile::CallRecord call = call_of("App.main:1", {.caveat = "a println"}, 100'000, 900);
  call.reason = "trap";
  call.detail = "the kernel met a println";
  add(call);
  const nlohmann::json site = json_report()["sites"][0];
  EXPECT_EQ(site["outlook"], "blocked");
  EXPECT_THAT(site["advice"].dump(), HasSubstr("the kernel met a println"));
}

TEST_F(ProfileOutlook, WhereAGpuHasRunItsLossesCount) {
  for (const char* site : {"App.tried:1", "App.weighed:2"}) {
    profile::CallRecord lost = call_of(site, {}, 100'000, 400);
    lost.reason = "cpu-faster";
    add(lost);
  }
  add(call_of("App.weighed:2", {}, 100'000, 900));
  profile::CallRecord tried = call_of("App.tried:1", {}, 100'000, 30);
  tried.on_gpu = true;
  add(tried);
  const nlohmann::json sites = json_report()["sites"];
  EXPECT_EQ(sites[0]["outlook"], "jvm-faster");
  EXPECT_EQ(sites[1]["outlook"], "jvm-faster");
}

TEST_F(ProfileOutlook, AStreamThatOnlySortsFaresAsItsSortDoes) {
  profile::CallRecord stream = call_of("App.main:1", {.obstacle = "no function"}, 100'000, 1000);
  profile::CallRecord sort = call_of("App.main:1", {}, 100'000, 900);
  sort.op = "sort";
  sort.start_ns = stream.start_ns;
  add(sort);
  add(stream);
  const nlohmann::json site = json_report()["sites"][0];
  EXPECT_EQ(site["op"], "forEach");
  EXPECT_EQ(site["outlook"], "would-run");
}

}  // namespace
}  // namespace offload::test
