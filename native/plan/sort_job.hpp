#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "offload/key_type.hpp"
#include "offload/request.hpp"

namespace offload {

/// What a sample says about the keys. A radix sort hardly cares, but a CPU sort's time varies
/// several hundredfold with it. dev.offload.internal.sort.Shape has the same values in the same
/// order.
enum class Shape : std::uint8_t {
  kRandom,
  kRepeats,    ///< Up to some dozens of values, or a skewed distribution.
  kFewValues,  ///< Two or three values make up most of the keys.
  kLongRuns,   ///< Nearly sorted, or a few sorted stretches.
  kDescending,
  kAscending,
  kConstant,
};

using detail::Operation;

/// A job has one or two arrays going to the device, and one or two coming back.
template <class T>
using Columns = std::array<T, 2>;

/// The sizes of a job, which are all that planning and memory depend on.
struct SortJob {
  KeyType type;
  std::size_t count;
  Shape shape = Shape::kRandom;
  Operation operation = Operation::kSort;
  /// How many segments there are, or how many keys a topK or a select returns.
  std::size_t parts = 0;
  /// Of the values of kSortPairs, or of the indices if a kTopK gives them. Otherwise zero.
  std::size_t value_width = 0;
  /// The threads that would share the job on the CPU.
  unsigned cpu_threads = 1;
  std::size_t longest_segment = 0;

  [[nodiscard]] std::size_t bytes() const { return count * type.width; }

  [[nodiscard]] bool segmented() const {
    return operation == Operation::kSortSegments || operation == Operation::kSortRows;
  }

  [[nodiscard]] bool selects() const {
    return operation == Operation::kTopK || operation == Operation::kSelect;
  }

  [[nodiscard]] bool selects_indices() const { return selects() && value_width > 0; }

  /// Whether the results overwrite the keys, and any values.
  [[nodiscard]] bool in_place() const { return !selects() && operation != Operation::kArgsort; }

  /// The keys; then the values, the offsets or the ranks. One rank alone needs no transfer.
  [[nodiscard]] Columns<std::size_t> input_bytes() const {
    const bool many_ranks = operation == Operation::kSelect && parts > 1;
    const std::size_t positions = segmented() ? parts + 1 : many_ranks ? parts : 0;
    return {bytes(), (in_place() ? count * value_width : 0) + positions * sizeof(Index)};
  }

  /// The keys, or the result in their stead; then the values or the indices.
  [[nodiscard]] Columns<std::size_t> output_bytes() const {
    if (operation == Operation::kArgsort) return {count * sizeof(Index), 0};
    const std::size_t results = selects() ? parts : count;
    return {results * type.width, results * value_width};
  }

  /// What must be kept on the host, to undo a job that fails while it writes.
  [[nodiscard]] std::size_t undo_bytes() const {
    return in_place() ? bytes() + count * value_width : 0;
  }
};

}  // namespace offload
