// Proves that an element's inner loops can be spread over several threads, its lanes.
//
// Each lane runs all of the element's code, but only its own iterations of those loops, and waits
// for no other. That gives the JVM's result if the iterations share no variable and no temporary
// object, and if each place that the element writes is read and written by one lane alone.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <vector>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/kernel.hpp"

namespace offload::compiler {

/// Why the loops stay with one thread, in words for the user.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr const char* kIterationsMeet =
    "two iterations may use the same element of a written array";

struct Ownership {
  struct SpreadLoop {
    const Loop* loop;
    /// Iteration `n` goes to lane `n + shift`, modulo the number of lanes.
    Polynomial shift;
    /// How far its indices move from one iteration to the next.
    std::set<Polynomial> strides{};
  };

  /// Lane `n` owns `origin + stride * n + least` to `origin + stride * n + most`, in all the arrays
  /// of one type, since any two that are written may be the same.
  struct Part {
    Polynomial origin;
    Polynomial stride;
    std::int64_t least;
    std::int64_t most;
  };

  /// By their headers.
  std::map<BlockId, SpreadLoop> loops;
  std::map<Type, Part> parts;
  /// Every access to memory that may be written.
  std::vector<ValueId> accesses;
  /// If there are none: the updates in the loops that are spread for their sake.
  std::vector<ValueId> updates;
  /// The one stride that is no constant. Every loop has it, and one lane must run them if it is 0.
  std::optional<Polynomial> variable_stride;

  /// The spread loop that `loop` is or lies in, or null.
  [[nodiscard]] const SpreadLoop* round(const Loop* loop) const;
  [[nodiscard]] bool has_one_in(const Loop& loop) const;
};

/// `affine` is of the kernel's `run`, or of a copy. Throws Obstacle.
Ownership find_ownership(const Kernel& kernel, const Affine& affine);

}  // namespace offload::compiler
