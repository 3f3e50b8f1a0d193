// A shell script that leaves records stands in for the JVMs of a profiled program.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/command.hpp"
#include "profile/records_json.hpp"

namespace offload::test {

class ProfileFixture : public ::testing::Test {
 protected:
  /// Sets $folder to the one that the profiler names.
  static constexpr const char* kFindFolder =
      R"(folder=${JAVA_TOOL_OPTIONS#*=\"}; folder=${folder%%\"*}; )";

  ProfileFixture() {
    create_directory(records_);
    create_directory(temp_);
  }

  void TearDown() override { EXPECT_TRUE(is_empty(temp_)) << "the records were left behind"; }

  /// Further records go to this JVM.
  void begin_jvm(std::int64_t pid, bool enabled_by_profiler = false) {
    jvm_ = records_ / std::to_string(pid);
    create_directory(jvm_);
    add(profile::JvmRecord{pid, "25", enabled_by_profiler});
  }

  void append(const char* file, const std::string& text) {
    std::ofstream(jvm_ / file, std::ios::app) << text;
  }

  template <class Record>
  void add(const Record& record) {
    constexpr bool kFromJava = !std::is_same_v<Record, profile::KernelRecord> &&
                               !std::is_same_v<Record, profile::DeviceRecord> &&
                               !std::is_same_v<Record, profile::NoteRecord>;
    append(kFromJava ? profile::kCallsFile : profile::kKernelsFile, line_of(record) + '\n');
  }

  /// The script runs once the records are in place. Its $1 is `argument`.
  [[nodiscard]] std::vector<std::string> command(std::vector<std::string> options,
                                                 const std::string& script = "",
                                                 const std::string& argument = "") const {
    options.insert(options.begin(), {offload_program(), "profile", "--as-is"});
    options.insert(options.end(),
                   {"--", "sh", "-c", kFindFolder + (R"(cp -r "$0"/. "$folder"; )" + script),
                    records_, argument});
    return options;
  }

  [[nodiscard]] Environment environment() const { return {{"TMPDIR", temp_}}; }

  CommandResult run(const std::vector<std::string>& words) {
    return ChildProcess(words, environment()).wait();
  }

  nlohmann::json json_report(const std::string& script = "") {
    return nlohmann::json::parse(run(command({"--json"}, script)).out);
  }

  const ScratchFolder scratch_;
  const std::filesystem::path temp_ = scratch_ / "my temp";

 private:
  const std::filesystem::path records_ = scratch_ / "records";
  std::filesystem::path jvm_;
};

}  // namespace offload::test
