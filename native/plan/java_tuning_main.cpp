// Java decides some calls before it has loaded the library, by a class of constants that this makes
// from tuning.hpp and the cost model. Usage: offload-java-tuning check|write FILE
#include <fmt/format.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>

#include "plan/sort_model.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

/// Rounded down to one digit, to leave the close cases to the model itself.
template <class Key>
std::size_t least_while_cold(CpuSort sort, Operation operation = Operation::kSort) {
  const std::size_t least =
      SortModel(sort)
          .least_to_repay(tuning::kStartUp, {KeyType::of<Key>(), 0, Shape::kRandom, operation})
          .value_or(0);
  if (least == 0) return std::numeric_limits<std::int32_t>::max();
  std::size_t unit = 1;
  while (least / unit >= 10) unit *= 10;
  return least - least % unit;
}

std::string java_tuning() {
  using namespace tuning;
  std::string fields;
  const auto add = [&](std::string_view type, std::string_view name, auto value) {
    fields += fmt::format("  public static final {} {} = {}{};\n", type, name, value,
                          type == "long" ? "L" : "");
  };
  const auto nanos = [](std::chrono::nanoseconds time) { return time.count(); };
  add("int", "SMALLEST_CANDIDATE", kSmallestCandidate);
  add("int", "KEYS_WORTH_STARTING", kKeysWorthStarting);
  add("long", "WARM_UP_GRACE_NANOS", nanos(kWarmUpGrace));
  add("long", "LEAST_COLD_SCALAR_SORT", least_while_cold<std::int32_t>(CpuSort::kJdkScalar));
  add("long", "LEAST_COLD_VECTORISED_SORT", least_while_cold<std::int32_t>(CpuSort::kJdkAvx2));
  add("long", "LEAST_COLD_COUNTING_SORT", least_while_cold<std::int16_t>(CpuSort::kJdkScalar));
  add("long", "LEAST_COLD_ARGSORT",
      least_while_cold<std::int32_t>(CpuSort::kJdkScalar, Operation::kArgsort));
  add("long", "LEAST_COLD_SELECTION", kLeastColdSelection);
  add("int", "COLD_FACTOR_FOR_SEGMENTS", kColdFactorForSegments);
  add("int", "COLD_FACTOR_FOR_REPEATS", kColdFactorForRepeats);
  add("int", "LARGEST_IN_STREAK", kLargestInStreak);
  add("int", "STREAK_LENGTH", kStreakLength);
  add("int", "LEAST_TO_LEAVE_THE_MIRROR", kLeastToLeaveTheMirror);
  add("int", "LEAST_TOP_K_TO_LEAVE_THE_MIRROR", kLeastTopKToLeaveTheMirror);
  add("int", "SMALLEST_PART_TO_SEND", kSmallestPartToSend);
  add("int", "LEAST_OBJECTS_BY_KEYS", kLeastObjectsByKeys);
  add("long", "WORTH_PROVING_NANOS", nanos(kWorthProving));
  add("int", "OBJECTS_WORTH_PROVING", kObjectsWorthProving);
  add("int", "NEIGHBOURS_FOR_EACH_BREAK", kNeighboursForEachBreak);
  add("int", "LOSSES_FORGIVEN", kLossesForgiven);
  add("int", "KEYS_TAKEN_ALONE", kKeysTakenAlone);
  add("int", "LARGEST_PART_TO_SELECT", kLargestPartToSelect);
  add("int", "ELEMENTS_FOR_EACH_WANTED", kElementsForEachWanted);
  add("int", "MOST_SHORTLISTED", kMostShortlisted);
  add("double", "SLOWEST_SHORTLISTED_NANOS", kSlowestShortlisted.count());
  add("int", "SORT_RETRY_FACTOR", kSortRetryFactor);
  add("long", "QUICK_NANOS", nanos(kQuickCall));
  add("long", "WORTH_TRANSLATING_NANOS", nanos(kWorthTranslating));
  add("long", "WORTH_LOADING_NANOS", nanos(kWorthLoading));
  add("long", "REPAYS_START_NANOS", nanos(kUntilFirstKernel + kWorthStarting));
  add("int", "SHORT_CALL_DIVISOR", kShortCallDivisor);
  add("int", "REPEAT_DIVISOR", kRepeatDivisor);
  add("long", "SHORTEST_REPEAT_NANOS", nanos(kShortestRepeat));
  add("long", "LONGEST_REPEAT_NANOS", nanos(kLongestRepeat));
  add("int", "OBJECTS_IN_BATCH", kObjectsInBatch);
  add("int", "LEAST_SURVEYED_APART", kLeastSurveyedApart);
  add("double", "NANOS_PER_FINISHED_ELEMENT", kTimePerFinishedElement.count());
  add("int", "COLD_TAILS", kColdTails);
  add("int", "HEAP_BYTES_PER_RESULT", kHeapBytesPerResult);
  add("int", "BACK_OFF_AFTER_REFUSAL", kBackOffAfterRefusal);
  add("long", "WORTH_SHARING_NANOS", nanos(kWorthSharing));
  add("long", "COLD_START_NANOS", nanos(kColdStart));
  add("long", "CLAIM_NANOS", nanos(kClaimTime));
  add("int", "PARTS_AFTER_SETBACK", kPartsAfterSetback);
  add("long", "POLL_FOR_READINESS_NANOS", nanos(kPollForReadiness));
  add("long", "WAIT_FOR_NEXT_CALL_NANOS", nanos(kWaitForNextCall));
  add("int", "FEWEST_ROWS", kFewestRows);
  add("long", "ROWS_WORTH_CONSIDERING_NANOS", nanos(kRowsWorthConsidering));
  add("double", "SITE_TIME_DECAY", kSiteTimeDecay);
  return R"(package dev.offload.internal.config;

/**
 * Generated from native/plan/tuning.hpp, which explains each number; do not edit. A sort that is
 * smaller than its {@code LEAST_COLD} count would not repay the GPU's start.
 */
public final class Tuning {
)" + fields +
         "\n  private Tuning() {}\n}\n";
}

}  // namespace
}  // namespace offload

// NOLINTNEXTLINE(bugprone-exception-escape): that too fails the build.
int main(int count, char** words) {
  const std::string_view action = count == 3 ? words[1] : "";
  const std::string text = offload::java_tuning();
  if (action == "write") {
    if (std::ofstream(words[2]) << text << std::flush) return 0;
    fmt::print(stderr, "cannot write {}\n", words[2]);
  } else if (action == "check") {
    std::ifstream file(words[2]);
    if (std::string(std::istreambuf_iterator(file), {}) == text) return 0;
    fmt::print(stderr, "{} is out of date; run scripts/build update-java-tuning\n", words[2]);
  } else {
    fmt::print(stderr, "usage: offload-java-tuning check|write FILE\n");
  }
  return 1;
}
