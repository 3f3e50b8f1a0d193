#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace offload::cli {

enum class Status : std::uint8_t { kOk, kNote, kWarning, kFailed, kSkipped };

struct Outcome {
  Status status;
  /// For a warning or a failure: the cause, and then the cure.
  std::string detail;
};

/// The report of `doctor`. Text is written as it comes, so that a check which hangs can be told.
class Findings {
 public:
  Findings(Format format, Console& console) : format_(format), console_(console) {}

  /// Returns whether the checks that depend on this one can run.
  bool add(const char* check, Outcome outcome, std::optional<int> device = {});
  /// Writes the rest, and returns the exit code.
  int finish();

 private:
  struct Finding {
    const char* check;
    std::optional<int> device;
    Outcome outcome;
  };

  const Format format_;
  Console& console_;
  std::vector<Finding> findings_;
};

}  // namespace offload::cli
