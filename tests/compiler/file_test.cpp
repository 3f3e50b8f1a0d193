// Runs the cases of cases/.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include "case_file.hpp"
#include "compiler/cuda/function_writer.hpp"
#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/ir/text.hpp"
#include "compiler/ir/verifier.hpp"
#include "compiler/passes/passes.hpp"
#include "fake_classes.hpp"
#include "kernel_parts.hpp"

namespace offload::compiler::test {
namespace {

const std::map<std::string, Step> step_names{
    {"filter", Step::kFilter}, {"toArray", Step::kToArray}, {"sum", Step::kSum}};

/// From "name:descriptor".
ClassDefinition::Declaration field_from(const std::string& word) {
  const std::size_t colon = word.find(':');
  return {word.substr(0, colon), word.substr(colon + 1)};
}

class FileTest : public ::testing::TestWithParam<FileCase> {
 protected:
  void assume(const std::vector<std::string>& given) {
    const std::string& what = given.at(0);
    if (what == "class") {
      ClassDefinition definition;
      for (std::size_t at = 2; at < given.size(); ++at) {
        definition.fields.push_back(field_from(given[at]));
      }
      classes_.define(given.at(1), definition);
    } else if (what == "steps") {
      std::vector<Stage>& stages = kernel_.program.pipeline.stages = {};
      for (std::size_t at = 1; at < given.size(); ++at) {
        stages.push_back({step_names.at(given[at]), Type::kInt});
      }
    } else if (what == "initialiser") {
      kernel_.stops.emplace(std::stoul(given.at(1)), Trap::Kind::kInitialiser);
    } else if (what == "unsupported") {
      kernel_.stops.emplace(std::stoul(given.at(1)), Trap::Kind::kUnsupported);
    } else if (what == "traps-in-place") {
      kernel_.program.traps_where_java_throws = true;
    } else if (what == "from-array") {
      kernel_.program.pipeline.from_array = true;
    } else if (what == "aliased") {
      graph_.aliased = true;
    } else {
      FAIL() << "nothing is known as " << what;
    }
  }

  void read(const std::string& text, Kernel& kernel) {
    parse(text, [&](const std::string& name) -> Class& { return classes_.find(name); }, kernel);
  }

  std::string parser_error() {
    try {
      read(GetParam().ir, kernel_);
      return "no error\n";
    } catch (const std::invalid_argument& error) {
      return error.what() + std::string("\n");
    }
  }

  [[nodiscard]] std::string broken_rules() const {
    std::string text;
    Kernel::for_each_function(kernel_, [&](std::string_view, const Function& function) {
      if (const std::string rule = broken_rule(function); !rule.empty()) text += rule + "\n";
    });
    return text.empty() ? "sound\n" : text;
  }

  /// Each kernel's name, and the line that calls the device library.
  [[nodiscard]] std::string cuda_kernels() const {
    std::string text;
    std::istringstream lines(write_cuda(kernel_));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("#include") || line.starts_with("using Joiner") ||
          line.ends_with("(in);")) {
        text += line + "\n";
      } else if (line.starts_with("java_")) {
        text += line.substr(0, line.find('(')) + ":";
      }
    }
    return text;
  }

  std::string result_of(const std::vector<std::string>& steps) {
    const std::vector<std::string> before = parts_of(kernel_);
    for (const std::string& step : steps) {
      if (step == "print") return print(kernel_);
      if (step == "cuda") return write_body(kernel_, kernel_.run_in_lanes.value_or(kernel_.run));
      if (step == "cuda-kernels") return cuda_kernels();
      const auto pass = std::ranges::find(all_passes(), step, &Pass::name);
      if (pass == all_passes().end()) return "there is no pass " + step + "\n";
      run_pass(*pass, kernel_);
    }
    return changes(before, parts_of(kernel_));
  }

  void expect_that_the_text_reads_back() {
    const std::string text = print(kernel_);
    ObjectGraph graph;
    Kernel copy{graph};
    copy.inputs = kernel_.inputs;
    read(text, copy);
    EXPECT_EQ(print(copy), text);
  }

  FakeClasses classes_;
  ObjectGraph graph_;
  Kernel kernel_{graph_, {.pipeline = {.stages = {{Step::kForEach, Type::kInt}}}}};
};

TEST_P(FileTest, GivesTheExpectedText) {
  const FileCase& one = GetParam();
  ASSERT_FALSE(one.checks.empty());
  for (const std::vector<std::string>& given : one.givens) assume(given);
  const std::string& first_step = one.checks[0].steps.at(0);
  if (first_step == "parse") {
    EXPECT_EQ(parser_error(), one.checks[0].expected);
    return;
  }
  read(one.ir, kernel_);
  if (first_step == "verify") {
    EXPECT_EQ(broken_rules(), one.checks[0].expected);
    return;
  }
  ASSERT_EQ(broken_rules(), "sound\n");
  for (const auto& [steps, expected] : one.checks) {
    const std::string result = result_of(steps);
    EXPECT_TRUE(result == expected) << "expected:\n" << expected << "but got:\n" << result;
    expect_that_the_text_reads_back();
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, FileTest, ::testing::ValuesIn(all_file_cases()),
                         [](const ::testing::TestParamInfo<FileCase>& test) {
                           std::string name = test.param.file;
                           std::ranges::replace(name, '-', '_');
                           return name + "_line_" + std::to_string(test.param.line);
                         });

TEST(FileTests, CoverEachPassWithAFileOfItsName) {
  for (const Pass& pass : all_passes()) {
    EXPECT_GE(std::ranges::count(all_file_cases(), pass.name, &FileCase::file), 2) << pass.name;
  }
}

}  // namespace
}  // namespace offload::compiler::test
