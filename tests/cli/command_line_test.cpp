#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/command.hpp"

namespace offload::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(CommandLine, EverySubcommandIsListedAndHasHelpAndJson) {
  const CommandResult overview = run_offload({"--help"});
  EXPECT_EQ(overview.code, 0);
  for (const std::string name : {"devices", "top", "profile", "doctor"}) {
    EXPECT_THAT(overview.out, HasSubstr("\n  " + name + " "));
    const CommandResult help = run_offload({name, "--help"});
    EXPECT_EQ(help.code, 0);
    EXPECT_THAT(help.out,
                AllOf(HasSubstr("offload " + name), HasSubstr("--json"), HasSubstr("Exit codes")));
    EXPECT_EQ(help.err, "");
  }
}

TEST(CommandLine, WrongUsageNamesTheCauseAndTheHelp) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "subcommand"},
      {{"tpo"}, "tpo"},
      {{"devices", "--jsno"}, "--jsno"},
      {{"profile"}, "command"},
      {{"top", "--json", "--csv"}, "--csv"},
      {{"top", "--loop", "0"}, "--loop"},
      {{"top", "--loop", "soon"}, "--loop"},
      {{"top", "--loop=-1"}, "--loop"},
      {{"top", "--loop-ms", "99999999999"}, "--loop-ms"},
      {{"top", "--loop", "1", "--loop-ms", "5"}, "--loop-ms"},
      {{"top", "-l", "0.5"}, "--loop-ms takes milliseconds"},
      {{"top", "-lms"}, "a whole number of milliseconds"},
      {{"top", "-n", "0x10"}, "a whole number of readings"},
      {{"top", "-i", "0"}, "not expected: -i 0;"},
      {{"profile", "--csv", "--", "true"}, "--csv: it takes a file's name, not --"},
      {{"profile", "-o", "-", "true"}, "/dev/stdout"},
      {{"profile", "--html", "", "true"}, "--html: it takes a file's name"},
      {{"top", "--root", "no such folder"}, "no such folder"}};
  for (const auto& [words, cause] : cases) {
    const CommandResult result = run_offload(words);
    EXPECT_EQ(result.code, 2) << cause;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, AllOf(StartsWith("offload: "), HasSubstr(cause), EndsWith("--help\n")));
  }
}

TEST(CommandLine, IgnoresLetterCase) {
  EXPECT_EQ(run_offload({"TOP", "--help"}).out, run_offload({"top", "--help"}).out);
}

}  // namespace
}  // namespace offload::test
