#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "compiler/program.hpp"
#include "device/immovable.hpp"
#include "generated/launch_block.hpp"

namespace offload {

/// The numbers that a call gives. The last three hold an integer as a long, and a floating-point
/// number as the bits of a double.
struct TerminalResult {
  /// How many elements reached the terminal.
  std::int64_t passed = 0;
  std::int64_t value = 0;
  std::int64_t least = 0;
  std::int64_t greatest = 0;
};

/// What the threads of a call's first kernel leave behind, and what can be done with it.
class Partials : Immovable {
 public:
  /// Queues the folding of the threads' Totals into one.
  virtual void fold() = 0;
  /// Follows `fold`. Queues a last pass, in which each thread knows what came before it.
  virtual void scan() = 0;
  /// Makes the call's array from some elements of the output.
  virtual void deliver_array(std::size_t first, std::size_t length) = 0;

 protected:
  ~Partials() = default;
};

/// The host's part in how a pipeline ends. Outside the compiler, nothing else looks at a Step.
class Terminal : Immovable {
 public:
  /// Where the first kernel accumulates. With none of these, a call has only its side effects.
  struct Accumulators {
    /// Each thread leaves a Totals.
    bool totals = false;
    /// The bytes of output for each element.
    std::size_t output_width = 0;
    /// As many again, in which each thread gathers what passes a filter.
    bool unpacked_output = false;
    /// The output is for each thread instead, and at most one comes down.
    bool output_by_thread = false;
  };

  static std::unique_ptr<const Terminal> of(const compiler::Pipeline& pipeline);

  virtual ~Terminal() = default;

  [[nodiscard]] virtual Accumulators accumulators() const = 0;
  [[nodiscard]] virtual std::size_t most_elements() const;
  /// Queues what joins the threads' work, behind the first kernel.
  virtual void merge(Partials& partials) const = 0;
  /// For `count` elements or stretches, once no thread can trap and before the heap is written. The
  /// count in `totals` leaves out any identity.
  virtual TerminalResult finish(Partials& partials, const java::Totals& totals,
                                std::size_t count) const;

  [[nodiscard]] std::size_t output_bytes(std::size_t count) const {
    return accumulators().output_by_thread ? 0 : count * accumulators().output_width;
  }
  [[nodiscard]] bool has_only_side_effects() const {
    return !accumulators().totals && accumulators().output_width == 0;
  }
};

}  // namespace offload
