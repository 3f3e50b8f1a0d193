#include <cstdlib>
#include <thread>

#include "cli/profile_fixture.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class ProfileRun : public ProfileFixture {
 protected:
  /// A script that makes the file `ready_`, and waits. It exits with 40 more than the number of
  /// the signal that ends it.
  std::vector<std::string> waiting_command() {
    return command({"-o", report_},
                   R"(for n in 1 2 15; do trap exit\ $((40 + n)) $n; done; : >"$1"; )"
                   "while :; do sleep 0.01; done",
                   ready_);
  }

  void wait_until_ready() {
    for (int tries = 0; tries < 6000 && !std::filesystem::remove(ready_); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  /// What a program finds in JAVA_TOOL_OPTIONS.
  CommandResult tool_options(std::vector<std::string> words) {
    words.insert(words.end(), {"-o", report_, "--", "printenv", "JAVA_TOOL_OPTIONS"});
    Environment variables = environment();
    variables["JAVA_TOOL_OPTIONS"] = "-Xmx1g '-Da=b c'";
    return ChildProcess(words, variables).wait();
  }

  const std::filesystem::path ready_ = scratch_ / "ready";
  const std::filesystem::path report_ = scratch_ / "report";
};

TEST_F(ProfileRun, TheProgramKeepsItsStreamsArgumentsAndExitCode) {
  std::vector<std::string> words =
      command({}, R"(read -r line; echo "$line $1"; echo oops >&2; exit 7)", "--json 'a b'");
  words.insert(words.begin(), {"sh", "-c", R"(echo typed | "$@")", "sh"});
  const CommandResult result = run(words);
  EXPECT_EQ(result.code, 7);
  EXPECT_THAT(result.out, AllOf(StartsWith("typed --json 'a b'\n"), HasSubstr("Exit code 7")));
  EXPECT_EQ(result.err, "oops\n");
}

TEST_F(ProfileRun, JsonStandsAloneOnStandardOutput) {
  const CommandResult shared = run(command({"--json"}, "echo hello"));
  EXPECT_EQ(nlohmann::json::parse(shared.out)["exit_code"], 0);
  EXPECT_EQ(shared.err, "hello\n");

  EXPECT_EQ(run(command({"--json", "-o", report_}, "echo hello")).out, "hello\n");
  EXPECT_EQ(nlohmann::json::parse(read_file(report_))["exit_code"], 0);
}

TEST_F(ProfileRun, AnOutputThatIsStandardOutputFollowsWhatTheProgramWrote) {
  EXPECT_THAT(run(command({"--csv", "/dev/stdout", "-o", report_}, "echo hello")).out,
              StartsWith("hello\nsite,op,"));
}

TEST_F(ProfileRun, TheFolderIsPrivate) {
  EXPECT_THAT(run(command({}, R"(stat -c %a "$folder")")).out, StartsWith("700\n"));
}

TEST_F(ProfileRun, TheUsersOwnOptionsComeLast) {
  const std::filesystem::path jar = scratch_ / "my \"jar\".jar";
  write_file(jar, "");
  EXPECT_THAT(tool_options({offload_program(), "profile", "--jar", jar}).out,
              AllOf(StartsWith("-Doffload.profile=\"" + temp_.string() + "/"),
                    EndsWith("\" -Doffload.profile.counters=true -Doffload.profile.enable=true "
                             "-javaagent:\"" +
                             canonical(scratch_.path()).string() +
                             R"(/my "'"'"jar"'"'".jar" -Xmx1g '-Da=b c')" + "\n")));
  EXPECT_THAT(tool_options({offload_program(), "profile", "--as-is", "--no-counters"}).out,
              EndsWith("\" -Doffload.profile.counters=false -Xmx1g '-Da=b c'\n"));
}

TEST_F(ProfileRun, AJvmInTheCLocaleIsGivenOnlyPathsThatItCanOpen) {
  create_directory(scratch_ / "Жук");
  for (const char* jar : {"Жук/offload.jar", "a=b.jar"}) {
    write_file(scratch_ / jar, "the jar");
    const CommandResult result =
        ChildProcess(
            {offload_program(), "profile", "--json", "--jar", scratch_ / jar, "--", "sh", "-c",
             R"(echo "$JAVA_TOOL_OPTIONS"; eval cat "${JAVA_TOOL_OPTIONS#*-javaagent:}")"},
            {{"LC_ALL", "C"}, {"TMPDIR", scratch_ / "Жук"}, {"JAVA_TOOL_OPTIONS", ""}})
            .wait();
    EXPECT_THAT(result.err,
                AllOf(Not(HasSubstr("Жук")), Not(HasSubstr("a=b")), EndsWith("the jar")));
    EXPECT_EQ(nlohmann::json::parse(result.out)["jvms"].size(), 0);
  }
}

TEST_F(ProfileRun, TheJarIsFoundFromTheProgramsOwnPlace) {
  const std::filesystem::path top = canonical(scratch_.path());
  create_directories(top / "bin");
  std::filesystem::copy_file(offload_program(), top / "bin/offload");
  create_symlink(top / "bin/offload", temp_ / "link");
  const std::vector<std::string> words{temp_ / "link", "profile"};

  const CommandResult missing = tool_options(words);
  EXPECT_EQ(missing.code, 1);
  EXPECT_EQ(missing.out, "");
  EXPECT_THAT(missing.err, AllOf(HasSubstr(top / "offload.jar"), HasSubstr("--jar")));
  write_file(top / "offload.jar", "");
  EXPECT_THAT(tool_options(words).out, HasSubstr("-javaagent:\"" + (top / "offload.jar").string()));
  std::filesystem::remove(temp_ / "link");
}

TEST_F(ProfileRun, WhatCannotWorkIsRefusedBeforeTheProgramRuns) {
  const auto expect_refusal = [](const CommandResult& result, const std::string& cause) {
    EXPECT_EQ(result.code, 1) << cause;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(cause));
  };
  for (const char* option : {"-o", "--html", "--csv"}) {
    expect_refusal(run(command({option, scratch_ / "no/file"}, "echo ran")),
                   "no/file cannot be written: No such file");
  }
  expect_refusal(run(command({"--html", temp_}, "echo ran")), "Is a directory");
  expect_refusal(run(command({"--html", report_, "--csv", scratch_ / "./report"}, "echo ran")),
                 "two outputs");
  expect_refusal(ChildProcess(command({}, "echo ran"), {{"TMPDIR", scratch_ / "no"}}).wait(),
                 "TMPDIR");
  EXPECT_FALSE(exists(report_));
}

TEST_F(ProfileRun, AProgramThatCannotStartLeavesTheFilesAlone) {
  write_file(report_, "earlier");
  write_file(ready_, "no program");
  for (const auto& [program, code] : {std::pair(scratch_ / "absent", 127), {ready_, 126}}) {
    const CommandResult result = run({offload_program(), "profile", "--as-is", "-o", report_,
                                      "--html", scratch_ / "new", "--", program});
    EXPECT_EQ(result.code, code);
    EXPECT_THAT(result.err, HasSubstr(program.string() + " could not be started"));
  }
  EXPECT_EQ(read_file(report_), "earlier");
  EXPECT_FALSE(exists(scratch_ / "new"));
}

TEST_F(ProfileRun, AScriptIsNeverOverwrittenAndNeedsItsFirstLine) {
  const std::filesystem::path script = scratch_ / "run.sh";
  write_file(script, "echo ran");
  permissions(script, std::filesystem::perms::owner_all);
  const CommandResult refused =
      run({offload_program(), "profile", "--as-is", "--csv", script, "true"});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("run.sh is executable"));
  EXPECT_EQ(read_file(script), "echo ran");
  EXPECT_THAT(run({offload_program(), "profile", "--as-is", script}).err, HasSubstr("#!/bin/sh"));
}

TEST_F(ProfileRun, NoOutputReplacesAnInput) {
  const std::string input = scratch_ / "my input";
  write_file(input, "precious");
  std::filesystem::create_symlink(input, scratch_ / "soft");
  std::filesystem::create_hard_link(input, scratch_ / "hard");
  write_file(scratch_ / "options", "-cp \"a.jar:" + input + "\"\nMain\n");
  const auto expect_refusal = [&](const std::string& line) {
    const CommandResult result = run({"sh", "-c", R"(cd "$1" && HOME=$1 && export HOME && )" + line,
                                      offload_program(), scratch_.path()});
    EXPECT_EQ(result.code, 1) << line;
    EXPECT_EQ(result.out, "") << line;
    EXPECT_THAT(result.err, HasSubstr("is an input of this run")) << line;
    EXPECT_EQ(read_file(input), "precious") << line;
  };
  for (const std::string output : {"-o 'my input'", "--html ./soft", "--csv=~/hard"}) {
    expect_refusal(R"("$0" profile --jar=~/soft )" + output + " echo ran");
  }
  for (const std::string rest :
       {"-jar 'my input'", "-cp a.jar:hard:b.jar", "--class-path=soft", "-javaagent:hard=a,b",
        "@hard", "@options", "-XX:VMOptionsFile=options", "'java -jar \"my input\"'", "<hard"}) {
    expect_refusal(R"("$0" profile --as-is -o soft -- echo )" + rest);
  }
  expect_refusal(R"("$0" profile --as-is -o soft -- ./hard)");
  expect_refusal(R"(CLASSPATH=.:hard "$0" profile --as-is -o soft echo)");
}

TEST_F(ProfileRun, AJarThatNoWordNamesIsKeptAndSoIsAnotherOutput) {
  const std::string jar("PK\3\4\24\0", 6);
  write_file(report_, jar);
  EXPECT_THAT(run(command({"-o", report_})).err, HasSubstr("is a jar or other binary file"));
  EXPECT_EQ(read_file(report_), jar);

  write_file(report_, "an earlier report");
  create_hard_link(report_, ready_);
  EXPECT_THAT(run(command({"-o", report_, "--csv", ready_})).err, HasSubstr("two outputs"));
}

TEST_F(ProfileRun, LaterTotalsCountOnlyTheCallsThatAreNew) {
  begin_jvm(1);
  add(profile::TotalsRecord{{{"too-small", 5}}});
  add(profile::TotalsRecord{{{"too-small", 7}}});
  EXPECT_EQ(json_report()["reasons"][0]["calls"], 7);
}

TEST_F(ProfileRun, AnOutputThatFailsLaterCostsOnlyItself) {
  const CommandResult result = run(command({"--html", "/dev/full", "--csv", report_}));
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.err, HasSubstr("/dev/full cannot be written: No space left"));
  EXPECT_THAT(read_file(report_), StartsWith("site,"));
  EXPECT_THAT(result.out, HasSubstr("Exit code 0"));
}

TEST_F(ProfileRun, AKilledProgramGivesAShellsCodeAndAReport) {
  const CommandResult result = run(command({}, "kill -KILL $$"));
  EXPECT_EQ(result.code, 137);
  EXPECT_THAT(result.out, HasSubstr("Killed by signal 9"));
}

TEST_F(ProfileRun, SignalsArePassedOnAndTheReportStillComes) {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    ChildProcess child(waiting_command(), environment());
    wait_until_ready();
    kill(child.pid(), signal);
    EXPECT_EQ(child.wait().code, 40 + signal);
    EXPECT_THAT(read_file(report_), HasSubstr("Exit code " + std::to_string(40 + signal)));
  }
}

TEST_F(ProfileRun, CtrlCAtATerminalEndsTheProgramAndTheReportStillComes) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  std::array<char, 64> name{};
  ASSERT_EQ(unlockpt(terminal), 0);
  ASSERT_EQ(ptsname_r(terminal, name.data(), name.size()), 0);
  ChildProcess child(waiting_command(), environment(), name.data(), true);
  wait_until_ready();
  ASSERT_EQ(write(terminal, "\x03", 1), 1);
  EXPECT_EQ(child.wait().code, 42);
  close(terminal);
  EXPECT_THAT(read_file(report_), AllOf(HasSubstr("Exit code 42"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace offload::test
