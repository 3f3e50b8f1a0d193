// What the compiler takes and gives.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/input_sum.hpp"
#include "compiler/types.hpp"

namespace offload::compiler {

/// dev.offload.internal.bridge.Pipeline.Step has the same values in the same order, and explains
/// them.
enum class Step : std::uint8_t {
  kMap,
  kFilter,
  kPeek,
  kWiden,
  kFlatMap,
  kForEach,
  kToArray,
  kCount,
  kSum,
  kExtremes,
  kStatistics,
  kReduce,
  kPrefix,
  kFind,
  kAnyMatch,
  kAnyMismatch,
  kCollect,
  kCompare,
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
  [[nodiscard]] bool searches() const {
    return terminal().step >= Step::kFind && terminal().step <= Step::kAnyMismatch;
  }
  /// Each thread takes a stretch of the source through a sequential stream, and gives one object.
  [[nodiscard]] bool is_in_stretches() const { return terminal().step == Step::kCollect; }
  /// What the kernels get of an element. An object that is only counted need not lie anywhere.
  [[nodiscard]] Type element() const {
    const auto [step, type] = terminal();
    const bool is_given = step == Step::kToArray || step == Step::kFind || is_in_stretches();
    return type == Type::kReference && !is_given ? Type::kInt : type;
  }
  /// Whether the first kernel leaves Totals to be folded.
  [[nodiscard]] bool folds() const {
    if (terminal().step == Step::kToArray) return filters();
    return terminal().step != Step::kForEach && !is_in_stretches();
  }

  bool operator==(const Pipeline&) const = default;
};

/// A loop in an element's code that several threads might run together.
struct InnerLoop {
  /// Such as "Blur.java:22".
  std::string place;
  /// Why it cannot be spread over threads. If it can, this is empty and the rest is filled in.
  std::string obstacle{};
  /// Each of those threads would run other loops in full.
  bool repeats_loops = false;
  /// How far the counter moves in an iteration, and how far an index.
  std::int64_t step = 1;
  std::int64_t stride = 1;
  /// From the counter's start to its bound.
  std::optional<InputSum> distance{};
  /// Of all the terms that an iteration of a reduction adds.
  std::size_t term_bytes = 0;
};

/// The names of a program's kernels. Each exists only if the pipeline needs it.
inline constexpr const char* kRunKernel = "java_run";
inline constexpr const char* kRunInLanesKernel = "java_run_in_lanes";
inline constexpr const char* kFoldKernel = "java_fold";
inline constexpr const char* kSpreadKernel = "java_spread";
inline constexpr const char* kFinishKernel = "java_finish";
inline constexpr const char* kPackKernel = "java_pack";

/// Of the processor's time, for NVRTC to compile one program.
inline constexpr std::chrono::seconds kCompileBudget{15};

/// A pipeline as CUDA C++, and what a launch must know of it. It refers to no class.
struct Program {
  Pipeline pipeline;
  std::string source{};
  std::size_t input_bytes = 0;
  /// The width of the narrowest write to the heap, or 0 if there is none.
  std::size_t granule = 0;
  bool uses_arena = false;
  /// It gives references to the JVM; and some of those are to objects that it has made.
  bool has_results = false;
  bool makes_results = false;
  /// It draws random numbers that have no seed in the program.
  bool draws = false;
  /// The traps that an element may meet or miss, depending on those.
  std::set<std::size_t> traps_by_chance{};
  /// It updates a single number, which another thread may be showing as the call's progress.
  bool counts = false;
  /// With one thread for each element, an element that has written to a device array ends early
  /// only where an exception would end it.
  bool traps_where_java_throws = false;
  /// It has no loop, but can reach code that does not translate. The work probably lies there.
  bool seems_to_trap = false;
  /// About how long NVRTC will take over the source.
  double compile_seconds = 0;
  /// One that writes to the caller's arrays, and that lanes can split if it has no obstacle.
  std::optional<InnerLoop> inner_loop{};
  /// One that only accumulates, and that the lanes of a warp can share.
  std::optional<InnerLoop> reduction{};

  // For a profiler.
  /// The application's methods that it was made from.
  std::string methods{};
  /// In bytes, among the primitives that it reads from the heap or writes to it.
  std::size_t widest_element = 0;
  /// Of the arrays of primitives whose order the application has chosen.
  bool reads_arrays = false;
  bool writes_arrays = false;
  /// In words, what it uses of the memory that Offload lays out.
  std::string laid_out{};
};

}  // namespace offload::compiler
