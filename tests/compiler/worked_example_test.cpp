// Keeps the listings of docs/worked-example.md true.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "compiled_lambda.hpp"
#include "compiler/cuda/kernel_writer.hpp"
#include "compiler/ir/text.hpp"
#include "embedded_files.hpp"

namespace offload::compiler::test {
namespace {

std::string embedded(std::string_view name) {
  for (const KernelHeader& file : compiler_test_files()) {
    if (file.name == name) return file.text;
  }
  return {};
}

std::vector<std::string> listings_of(const std::string& page) {
  std::vector<std::string> listings;
  bool inside = false;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) listings.emplace_back();
    } else if (inside) {
      listings.back() += line + "\n";
    }
  }
  return listings;
}

/// A line of three dots stands for any lines.
void expect_excerpt(const std::string& listing, const std::string& whole) {
  std::string wanted;
  std::size_t found_up_to = 0;
  std::istringstream lines(listing + "...\n");
  for (std::string line; std::getline(lines, line);) {
    if (line != "...") {
      wanted += line + "\n";
      continue;
    }
    found_up_to = whole.find(wanted, found_up_to);
    ASSERT_NE(found_up_to, std::string::npos) << "this is not there:\n"
                                              << wanted << "in:\n"
                                              << whole;
    found_up_to += std::exchange(wanted, {}).size();
  }
}

TEST(WorkedExample, ShowsWhatTheCompilerGives) {
  const std::vector<std::string> listings = listings_of(embedded("worked-example.md"));
  ASSERT_THAT(listings, ::testing::SizeIs(5));
  ASSERT_THAT(listings, ::testing::Each(::testing::HasSubstr("\n ")));
  CompiledLambda lambda("Example", "rowSums", {{"[F"}, {"[F"}});
  expect_excerpt(listings[0], embedded("Example.java"));
  expect_excerpt(listings[1], print(lambda.after("simplify")));
  const Kernel& kernel = lambda.after_all_passes();
  expect_excerpt(listings[2], print(kernel));
  expect_excerpt(listings[3], print(kernel));
  expect_excerpt(listings[4], write_cuda(kernel));
}

}  // namespace
}  // namespace offload::compiler::test
