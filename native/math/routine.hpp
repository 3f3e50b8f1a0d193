// A function of one or two doubles, as simple steps on 64-bit variables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "generated/java_math.hpp"

namespace offload::math {

using java::machine::Word;

/// Machine code that is not understood. A routine has no answer on a path that needs it.
struct Untranslated : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A function of kernels/generated/java_math.hpp.
struct Operation {
  std::string_view name;
  Word (*apply)(Word, Word);

  bool operator==(const Operation& other) const { return name == other.name; }
};

#define OFFLOAD_OPERATION(name) (::offload::math::Operation{#name, java::machine::name})

using Variable = std::uint16_t;
inline constexpr std::size_t kMostVariables = 256;

struct Term {
  /// Absent for a constant.
  std::optional<Variable> variable{};
  Word constant = 0;

  bool operator==(const Term&) const = default;
};

/// Constants that the code reads at an offset that it works out.
struct Table {
  /// Where offsets count from, in this process.
  std::uintptr_t origin;
  /// Of an entry, in bytes.
  std::size_t width;
  /// The offset of the first of `entries`. A routine has no answer if it needs any others.
  std::int64_t first = 0;
  std::vector<Word> entries{};
};

struct Step {
  Variable result;
  Operation operation;
  Term a;
  Term b{};
  /// If set, the step reads that table at the offset `a` instead.
  std::optional<std::size_t> table{};
};

/// What one instruction became.
struct Block {
  enum class Exit : std::uint8_t { kNoAnswer, kReturn, kJump, kBranch };

  std::vector<Step> steps{};
  Exit exit = Exit::kNoAnswer;
  /// The result, or the condition of a branch.
  Term value{};
  /// The second is taken if the condition is not 0.
  std::array<std::size_t, 2> next{};
};

/// It starts at its first block, with the arguments in kArguments. No step reads another variable
/// before it is set.
struct Routine {
  static constexpr std::array<Variable, 2> kArguments{0, 2};

  std::vector<Block> blocks;
  std::vector<Table> tables;
};

/// Drops the steps whose results are never used, which most flags and upper lanes are.
void remove_dead_steps(Routine& routine);

}  // namespace offload::math
