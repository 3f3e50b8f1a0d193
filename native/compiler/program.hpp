// What the compiler takes and gives.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/types.hpp"

namespace offload::compiler {

/// dev.offload.Pipeline.Step has the same values in the same order, and explains them.
enum class Step : std::uint8_t {
  kMap,
  kFilter,
  kPeek,
  kWiden,
  kForEach,
  kToArray,
  kCount,
  kSum,
  kExtremes,
  kStatistics,
  kReduce,
  kPrefix,
};

struct Stage {
  Step step;
  /// The elements after it.
  Type type;

  bool operator==(const Stage&) const = default;
};

struct Pipeline {
  /// Otherwise from a range of numbers.
  bool from_array = false;
  Type source = Type::kInt;
  /// The last is the terminal.
  std::vector<Stage> stages{};

  [[nodiscard]] Stage terminal() const { return stages.back(); }
  [[nodiscard]] bool filters() const {
    return std::ranges::find(stages, Step::kFilter, &Stage::step) != stages.end();
  }
  /// Whether the first kernel leaves Totals to be folded.
  [[nodiscard]] bool folds() const {
    return terminal().step > Step::kToArray || (terminal().step == Step::kToArray && filters());
  }
  /// Whether each thread must then learn what came before it, for a last pass.
  [[nodiscard]] bool spreads() const {
    return folds() && (terminal().step == Step::kToArray || terminal().step == Step::kPrefix);
  }

  bool operator==(const Pipeline&) const = default;
};

/// About the least that some code does.
struct Work {
  double statements = 0;
  /// Those of them that load or store an element.
  double accesses = 0;

  void add(const Work& more, double times = 1) {
    statements += more.statements * times;
    accesses += more.accesses * times;
  }
};

/// The names of a program's kernels. Each exists only if the pipeline needs it.
inline constexpr const char* kRunKernel = "java_run";
inline constexpr const char* kFoldKernel = "java_fold";
inline constexpr const char* kSpreadKernel = "java_spread";
inline constexpr const char* kFinishKernel = "java_finish";
inline constexpr const char* kPackKernel = "java_pack";

/// A pipeline as CUDA C++, and what a launch must know of it. It refers to no class.
struct Program {
  Pipeline pipeline;
  std::string source{};
  std::size_t input_bytes = 0;
  /// The width of the narrowest write to the heap, or 0 if there is none.
  std::size_t granule = 0;
  bool uses_arena = false;
  /// Every trap means an exception that leaves the lambda.
  bool traps_only_to_throw = false;
  /// Of one element.
  Work work{};

  // For a profiler.
  /// The application's methods that it was made from.
  std::string methods{};
  /// In bytes, among the primitives that it reads from the heap or writes to it.
  std::size_t widest_element = 0;
};

}  // namespace offload::compiler
