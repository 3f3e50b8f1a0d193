#include "case_file.hpp"

#include <filesystem>
#include <iterator>
#include <sstream>

#include "embedded_files.hpp"

namespace offload::compiler::test {
namespace {

std::vector<std::string> words_after_the_first(const std::string& line) {
  std::istringstream stream(line.substr(line.find(' ') + 1));
  return {std::istream_iterator<std::string>(stream), {}};
}

void read_cases(const std::string& file, const std::string& text, std::vector<FileCase>& cases) {
  // Each case starts as a copy of what stands before the first.
  FileCase head{file, 0, ""};
  FileCase* current = &head;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.empty() || line.starts_with(';')) continue;
    if (line.starts_with("=== ")) {
      current = &cases.emplace_back(head);
      current->line = number;
      current->title = line.substr(4);
    } else if (line.starts_with("--- ")) {
      current->checks.push_back({words_after_the_first(line)});
    } else if (line.starts_with("given ")) {
      current->givens.push_back(words_after_the_first(line));
    } else {
      (current->checks.empty() ? current->ir : current->checks.back().expected) += line + "\n";
    }
  }
}

}  // namespace

const std::vector<FileCase>& all_file_cases() {
  static const std::vector<FileCase> all = [] {
    std::vector<FileCase> cases;
    for (const KernelHeader& file : compiler_test_files()) {
      const std::filesystem::path name = file.name;
      if (name.extension() == ".ir") read_cases(name.stem(), file.text, cases);
    }
    return cases;
  }();
  return all;
}

}  // namespace offload::compiler::test
