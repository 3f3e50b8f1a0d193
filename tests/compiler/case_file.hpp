// The files of cases/, whose format docs/compiler.md describes.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace offload::compiler::test {

struct FileCase {
  struct Check {
    /// Either "parse" or "verify"; or passes, and perhaps "print", "cuda" or "cuda-kernels".
    std::vector<std::string> steps;
    std::string expected{};
  };

  /// Without its ending.
  std::string file;
  int line;
  std::string title;
  /// The words after each `given`, of the file's head and of the case.
  std::vector<std::vector<std::string>> givens{};
  std::string ir{};
  std::vector<Check> checks{};
};

inline std::ostream& operator<<(std::ostream& out, const FileCase& one) {
  return out << "tests/compiler/cases/" << one.file << ".ir:" << one.line << ": " << one.title;
}

/// Of all files, without comments and empty lines.
const std::vector<FileCase>& all_file_cases();

}  // namespace offload::compiler::test
