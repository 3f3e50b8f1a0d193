#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "device/range.hpp"
#include "heap/heap_reader.hpp"
#include "heap/shapes.hpp"

namespace offload {

/// A long array of references that a walk has found. What it points to lasts as long as the walk.
struct LongTable {
  std::size_t object;
  Handle array;
  std::size_t length;
  /// The positions that the call can read.
  Range reached;
  const Shapes* shapes;
  std::size_t shape;
};

/// What a survey has found behind one.
struct GraphSize {
  std::size_t bytes = 0;
  std::size_t objects = 0;
  std::size_t elements = 0;
  Nanos walk{};

  [[nodiscard]] GraphSize times(double factor) const {
    const auto part = [&](std::size_t whole) {
      return static_cast<std::size_t>(static_cast<double>(whole) * factor);
    };
    return {part(bytes), part(objects), part(elements), walk * factor};
  }
};

/// Spares a walk the surveys of tables that are on the card, or that need only be priced. The
/// walk's image cannot be sent until each table that it has taken has been given an address.
class Shelf : Immovable {
 public:
  struct Taken {
    GraphSize size;
    bool read;
    bool written;
  };

  virtual ~Shelf() = default;

  /// Precedes each round of `take`.
  virtual void start_over() = 0;
  /// `estimate` surveys a sample of a table that has tuning::kLeastSampled elements or more.
  virtual std::optional<Taken> take(const LongTable& table,
                                    const std::function<std::optional<GraphSize>()>& estimate) = 0;
  /// Among the arrays of such elements of which the heap is out of date. No survey may copy those
  /// without noting which they are.
  [[nodiscard]] virtual std::optional<int> shortest_deferred(compiler::Type elements) const = 0;
};

}  // namespace offload
